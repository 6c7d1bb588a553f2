//! The time from saving a script to seeing its new behaviour in the output of `ennead sim --watch`.
//!
//!     cargo bench --bench reload

#[path = "../tests/common/mod.rs"]
mod common;

use std::time::{Duration, Instant};

use common::running::Running;
use common::{Folder, number};
use image::{Rgb, RgbImage};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

const SAVES: u32 = 11;

fn main() {
    println!("{:28} {:>9} {:>9}", "save to new behaviour", "best", "median");
    for name in ennead::builtin_names() {
        measure(name, &copy_of(name), &[]);
    }
    measure("sphere_flow, count=1000000", &copy_of("sphere_flow"), &["--set", "count=1000000"]);
    measure("planet, resolution=256", &copy_of("planet"), &["--set", "resolution=256"]);
    measure("with a large image and model", &with_large_assets(), &[]);
}

fn copy_of(builtin: &str) -> Folder {
    let folder = Folder::empty();
    folder.run(&["new", "main.lua", "--from", builtin]).success();
    folder
}

/// A noisy image of 2,048 pixels a side, and a model of 100,000 triangles.
fn with_large_assets() -> Folder {
    let folder = Folder::with_script(
        "fx.emitter { rate = 100, sprite = 'noise.png' } fx.object { mesh = mesh.load('strip.obj') }",
    );
    let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
    RgbImage::from_fn(2048, 2048, |_, _| Rgb(random.random())).save(folder.path("noise.png")).unwrap();
    let vertices =
        (0..100_002).map(|_| random.random()).map(|[x, y, z]: [f32; 3]| format!("v {x} {y} {z}\n"));
    let faces = (1..=100_000).map(|first| format!("f {first} {} {}\n", first + 1, first + 2));
    folder.write("strip.obj", vertices.chain(faces).collect::<String>());
    folder
}

fn measure(label: &str, folder: &Folder, flags: &[&str]) {
    let script = folder.read("main.lua");
    // The marker is moved by a step of the new script, so it shows only once that has run.
    let save = |version: u32| {
        let marker = format!(
            "do local marker = fx.object {{ name = 'marker', mesh = mesh.cube() }}
            fx.on('step', function() marker.position = vec3({version}, 0, 0) end) end"
        );
        folder.write("main.lua", format!("{marker}\n{script}"));
    };
    save(1);
    let args = [&["sim", "main.lua", "--watch", "--summary", "--every", "0.001"], flags].concat();
    let running = Running::start(&mut folder.command(&args));
    running.state(|state| number(&state["time"]) >= 1.0);

    let time_a_save = |version| {
        // Saves land at different moments within a step.
        std::thread::sleep(Duration::from_millis(100 + u64::from(version) * 7 % 17));
        let began = Instant::now();
        save(version);
        running.state(|state| state["objects"][0]["position"][0] == f64::from(version));
        began.elapsed()
    };
    let mut times: Vec<_> = (2..2 + SAVES).map(time_a_save).collect();
    times.sort();
    let [best, median] = [0, times.len() / 2].map(|rank| times[rank].as_secs_f64() * 1e3);
    println!("{label:28} {best:6.1} ms {median:6.1} ms");
}
