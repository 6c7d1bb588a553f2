//! A day of use in a few minutes: nothing is lost, and nothing grows. It reads `/proc`, so it needs Linux.
//!
//!     xvfb-run -a cargo bench --bench soak    # or name parts: -- sim viewer gpu day
//!
//! With no display, the viewer's parts are left out, and the soak says so.

#[path = "../tests/common/mod.rs"]
mod common;

use std::sync::Arc;

use common::running::Running;
use common::{Folder, number};
use ennead::glam::{Vec2, Vec3};
use ennead::{Effect, Options, Source};

const SAVES: u32 = 10_000;
const SAVES_PER_SAMPLE: u32 = 1000;
/// A driver is slow to build a shader, so only some saves need a new one.
const SAVES_PER_SHADER: u32 = 20;
const LASTING: u32 = 500;
/// The allocator's own ebb and flow.
const SLACK_KIB: u64 = 24 << 10;
/// Passes that no effect holds are dropped many at a time.
const CODE_SLACK_KIB: u64 = 2 << 10;
/// The script's and its module's. A sample taken while the watches move shows fewer.
const WATCHED_FOLDERS: u64 = 2;

fn main() {
    println!(
        "{:16} {:>12} {:>8} {:>8} {:>6} {:>12} {:>12}",
        "", "memory", "threads", "watches", "files", "GPU memory", "machine code"
    );
    let named: Vec<String> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    let is_wanted = |part: &str| named.is_empty() || named.iter().any(|name| name == part);
    let has_window = cfg!(feature = "viewer")
        && ["DISPLAY", "WAYLAND_DISPLAY"].iter().any(|name| std::env::var_os(name).is_some());
    if is_wanted("sim") {
        saves("sim main.lua --watch --summary --every 0.001", 1);
    }
    for (part, flags) in [("viewer", ""), ("gpu", " --gpu")].into_iter().filter(|(part, _)| is_wanted(part)) {
        if has_window {
            let saves_per_hook = if part == "gpu" { SAVES_PER_SHADER } else { 1 };
            saves(&format!("run main.lua --size 320x240{flags}"), saves_per_hook);
        } else {
            println!("{part} was NOT soaked: there is no display, or no `viewer` feature");
        }
    }
    if is_wanted("day") {
        day();
    }
}

#[derive(Clone, Copy, Debug)]
struct Usage {
    memory_kib: u64,
    threads: u64,
    watches: u64,
    files: u64,
    /// What a hardware driver reports. A software driver's buffers and textures are in `memory_kib`.
    gpu_kib: u64,
    /// Executable memory that is no file's: ours, and a software driver's shaders.
    code_kib: u64,
}

fn machine_code_kib(process: u32) -> u64 {
    let maps = std::fs::read_to_string(format!("/proc/{process}/maps")).unwrap();
    let size = |line: &str| match line.split_whitespace().collect::<Vec<_>>()[..] {
        [range, "r-xp", _, _, _] => {
            let (start, end) = range.split_once('-')?;
            Some(u64::from_str_radix(end, 16).ok()? - u64::from_str_radix(start, 16).ok()?)
        }
        _ => None,
    };
    maps.lines().filter_map(size).sum::<u64>() >> 10
}

impl Usage {
    fn of(process: u32, label: &str) -> Self {
        let status = std::fs::read_to_string(format!("/proc/{process}/status")).unwrap();
        let files = std::fs::read_dir(format!("/proc/{process}/fdinfo")).unwrap();
        let files: Vec<_> =
            files.filter_map(|entry| std::fs::read_to_string(entry.ok()?.path()).ok()).collect();
        let sum = |text: &str, key: &str| -> u64 {
            let lines = text.lines().filter(|line| line.starts_with(key));
            lines.filter_map(|line| line.split_whitespace().nth(1)?.parse::<u64>().ok()).sum()
        };
        let usage = Self {
            memory_kib: sum(&status, "VmRSS:"),
            threads: sum(&status, "Threads:"),
            watches: files.concat().matches("inotify wd:").count() as u64,
            files: files.len() as u64,
            gpu_kib: sum(&files.concat(), "drm-memory-") + sum(&files.concat(), "drm-total-"),
            code_kib: machine_code_kib(process),
        };
        let Self { memory_kib, threads, watches, files, gpu_kib, code_kib } = usage;
        println!(
            "  {label:14} {memory_kib:8} KiB {threads:8} {watches:8} {files:6} {gpu_kib:8} KiB {code_kib:8} KiB"
        );
        usage
    }

    /// A thread or a file of the last load may not have gone yet.
    fn assert_no_more_than(&self, warm: &Usage) {
        let is_flat = self.memory_kib <= warm.memory_kib + SLACK_KIB
            && self.gpu_kib <= warm.gpu_kib + SLACK_KIB
            && self.code_kib <= warm.code_kib + CODE_SLACK_KIB
            && self.threads <= warm.threads + 2
            && self.files <= warm.files + 2
            && self.watches <= WATCHED_FOLDERS;
        assert!(is_flat, "{warm:?} grew to {self:?}");
    }
}

/// Each version has its own mesh, image, grid and module folder, so that each load makes new GPU resources and
/// moves the watches. Its hook and its `pixel` are new every so often. It prints what must last at every step.
fn good_save(folder: &Folder, version: u32, saves_per_hook: u32) {
    let (hook, pixel) = (version / saves_per_hook, version / SAVES_PER_SHADER);
    let side = 256 + version % 2;
    image::RgbaImage::from_pixel(side, side, image::Rgba([version as u8; 4]))
        .save(folder.path("sprite.png"))
        .unwrap();
    let library = format!("lib{}", version % 7);
    folder.write(&format!("{library}/detail.lua"), format!("return {}", 30 + version % 5));
    let script = format!(
        "local kept = fx.grid {{ name = 'kept', cells = {{ 8, 8 }} }}
        kept:add(vec3(0, 0, 0), {LASTING} + {version})
        local heat = fx.grid {{ name = 'heat', cells = {{ {side}, 64 }}, size = vec3(8, 8, 0), decay = 1, diffusion = 0.01 }}
        local lasting = fx.emitter {{ name = 'lasting', sprite = 'sprite.png', init = {{ lifetime = math.huge, size = 0.05 }},
          process = function(p, dt) p.position = vec3(math.sin(p.id + p.age), p.id / 200, 0) heat:add(p.position, dt) end,
          pixel = function(p, f) return f.color * math.sin(f.uv.x * {pixel} + p.age), f.alpha end }}
        lasting:emit({LASTING})
        fx.emitter {{ name = 'passing', rate = 100, trail = {{ seconds = 0.2, width = 0.02 }},
          init = {{ size = 0.1, shape.sphere {{ speed = 2 }} }}, process = function(p) p.alpha = heat:at(p.position) end }}
        fx.emitter {{ name = 'crowd', bursts = {{ {{ count = 9000 }} }}, init = {{ lifetime = math.huge, size = 0, angle = {{ 0, 1 }} }},
          process = function(p) for _ = 1, 30 do p.angle = math.sin(p.angle + {hook}) * 0.5 + p.angle / 3 end end }}
        fx.object {{ mesh = mesh.cube_sphere(require('{library}.detail'), 0.2) }}
        local within
        fx.effect(function()
          within = fx.emitter {{ name = 'within', init = {{ lifetime = math.huge, size = 0.05 }} }}
          within:emit({LASTING})
          fx.on('step', function()
            print('version {version} has', lasting_count, within.count, kept_sum, 'at', fx.time)
          end)
        end):play()
        local pop = fx.effect(function() fx.emitter {{ init = {{ lifetime = 0.2, size = 0.05 }} }}:emit(10) end)
        fx.on('step', function() lasting_count, kept_sum = lasting.count, kept:sum() pop:play() end)"
    );
    folder.write("main.lua", script);
}

fn saves(command: &str, saves_per_hook: u32) {
    println!("{SAVES} saves in `ennead {command}`");
    let all_there = |version| format!("version {version} has\t{LASTING}\t{LASTING}\t{LASTING}\tat");
    let folder = Folder::empty();
    good_save(&folder, 0, saves_per_hook);
    let running = Running::start(&mut folder.command(&Vec::from_iter(command.split(' '))));
    running.message(&all_there(0));
    let mut warm = None;
    for save in 1..=SAVES {
        if save % 2 == 1 {
            let script = folder.read("main.lua");
            folder.write(
                "main.lua",
                match save % 3 {
                    0 => format!("{script}\nlocal {save}"),
                    1 => format!("{script}\nerror('while loading')"),
                    _ => format!("{script}\nfx.on('step', function() error('while running') end)"),
                },
            );
            running.message("error: main.lua");
            continue;
        }
        good_save(&folder, save, saves_per_hook);
        let line = running.message(&format!("version {save} has"));
        assert!(line.contains(&all_there(save)), "something was lost: {line}");
        for line in running.stdout.try_iter() {
            let lasting = &serde_json::from_str::<common::Json>(&line).unwrap()["emitters"][0];
            assert_eq!([number(&lasting["born"]), number(&lasting["alive"])], [f64::from(LASTING); 2]);
        }
        if save % SAVES_PER_SAMPLE == 0 {
            let usage = Usage::of(running.child.id(), &format!("save {save}"));
            usage.assert_no_more_than(warm.get_or_insert(usage));
        }
    }
}

/// The mouse moves at every step, which fills the record of input within the first two hours.
fn day() {
    println!("24 hours of steps, input, events and printing");
    let script = "local e = fx.emitter { name = 'e', rate = 50, trail = { seconds = 0.2, width = 0.02 },
          process = force.attract { position = function() return fx.input.pointer end, strength = 1 } }
        fx.on('hit', function(hit) e:emit(2, { position = hit.at }) end)
        fx.run(function() while true do fx.wait(0.1) print(fx.time) fx.run(function() fx.wait(1) end) end end)";
    let mut options = Options::default();
    options.on_message = Arc::new(drop);
    let mut effect = Effect::load(Source::text("day.lua", script), options).unwrap();
    let mut warm = None;
    for hour in 1..=24 {
        for step in 0..3600 * 60 {
            effect.set_mouse(Vec2::splat((step % 100) as f32 / 100.0), None).unwrap();
            if step % 6 == 0 {
                effect.send("hit", &[("at", Vec3::ONE.into())]).unwrap();
            }
            effect.step().unwrap();
        }
        if hour % 4 == 0 {
            let usage = Usage::of(std::process::id(), &format!("hour {hour}"));
            usage.assert_no_more_than(warm.get_or_insert(usage));
        }
    }
    // 50 a second by rate, and 2 for each of 10 hits.
    assert_eq!(effect.emitter("e").unwrap().counts().born, 70 * 24 * 3600);
}
