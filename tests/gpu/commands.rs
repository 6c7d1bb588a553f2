//! The command line.

use crate::common::{Folder, Json, Outcome, number, particles, run, sim};

const RISING: &str = "fx.emitter { name = 'e', bursts = { { count = 3000 } }, init = { lifetime = 9 },
    process = function(p) p.velocity = vec3(0, p.id, 0) end }";

fn check(script: &str, flags: &[&str]) -> Json {
    run("check", script, &[&["--json", "--time", "0.1"], flags].concat()).json()[0].clone()
}

fn without_a_driver(args: &[&str]) -> Outcome {
    let folder = Folder::with_script(RISING);
    let none = folder.path("none.json");
    Outcome::of(folder.command(args).env("VK_ICD_FILENAMES", &none).env("VK_DRIVER_FILES", &none))
}

#[test]
#[cfg(target_os = "linux")]
fn with_no_driver_the_cpu_runs_it_all_with_a_warning() {
    let asked = without_a_driver(&["sim", "main.lua", "--time", "0.5", "--gpu"]).success();
    assert!(
        asked.stderr.starts_with("warning: the effect runs on the CPU: no graphics driver"),
        "{}",
        asked.stderr
    );
    assert_eq!(asked.stderr.lines().count(), 1);
    assert_eq!(asked.json(), sim(RISING, 0.5, &[]));
    assert!(without_a_driver(&["adapters"]).failure(1).contains("no graphics driver"));
}

#[test]
#[ignore = "needs a graphics driver"]
fn the_flag_overrides_the_script() {
    let asking = format!("fx.scene {{ gpu = true }} {RISING}");
    for (script, flags, is_on_gpu) in [
        (RISING, &[][..], false),
        (RISING, &["--gpu"], true),
        (&asking, &[], true),
        (&asking, &["--gpu=false"], false),
    ] {
        let report = check(script, flags);
        assert_eq!(
            [report["hooks"][0]["backend"] == "gpu", report["gpu"].is_object()],
            [is_on_gpu; 2],
            "{flags:?}"
        );
    }
}

#[test]
fn the_script_chooses_only_while_it_loads() {
    let script = format!("{RISING}\nfx.on('step', function() fx.scene {{ gpu = true }} end)");
    let message = run("sim", &script, &["--time", "0.1"]).failure(1);
    assert!(message.contains("main.lua:3") && message.contains("gpu"), "{message}");
}

#[test]
#[ignore = "needs a graphics driver"]
fn adapters_are_listed_and_chosen() {
    let list = Folder::empty().run(&["adapters"]).success().stdout;
    let name = check(RISING, &["--gpu"])["gpu"]["adapter"].as_str().unwrap().to_owned();
    assert!(list.lines().next().unwrap().starts_with(&format!("1  {name} (")), "{list}");
    for choice in ["1", &name.to_uppercase()] {
        assert_eq!(check(RISING, &["--gpu", "--adapter", choice])["gpu"]["adapter"], name);
    }
    let message = run("sim", RISING, &["--time", "0.1", "--gpu", "--adapter", "no such thing"]).failure(2);
    assert!(message.contains("no such thing") && message.contains(&name), "{message}");
}

#[test]
#[ignore = "needs a graphics driver"]
fn sim_bench_and_exports_work() {
    let state = sim(RISING, 0.5, &["--gpu"]);
    let speeds = particles(&state, "e").iter().map(|particle| number(&particle["velocity"][1]));
    assert!(speeds.eq((1..=3000).map(f64::from)));
    let folder = Folder::with_script(RISING);
    for name in ["a.csv", "a.ply"] {
        let [cpu, gpu] = ["--gpu=false", "--gpu"].map(|flag| {
            folder.run(&["sim", "main.lua", "--time", "0.02", "--hz", "64", flag, "--out", name]).success();
            std::fs::read(folder.path(name)).unwrap()
        });
        assert!(cpu == gpu, "{name}");
    }
    assert!(run("bench", RISING, &["--gpu", "--time", "0.1"]).success().stdout.contains("3000"));
}

#[test]
#[ignore = "needs a graphics driver"]
fn check_shows_what_a_handler_reads_back() {
    let reading =
        format!("local e = {RISING} fx.on('step', function() local _ = (e:get(5) or e).velocity end)");
    let [quiet, loud] =
        [RISING, &reading].map(|script| number(&check(script, &["--gpu"])["gpu"]["bytes_read"]));
    assert!(quiet < 400.0 && loud >= 4.0 * 3000.0, "{quiet} and {loud} bytes");
}

/// A software driver takes several seconds over a search of a mesh.
#[test]
#[ignore = "needs a graphics driver"]
fn building_shaders_does_not_count_against_the_time_limit() {
    let folder = Folder::with_script(
        "local ring = mesh.torus()
         fx.emitter { rate = 60, process = function(p)
           for i = 1, 6 do p.color += ring:closest(p.position * i + noise.curl(p.color)) end
         end }",
    );
    let mut command =
        folder.command(&["check", "main.lua", "--json", "--time", "0.1", "--gpu", "--max-seconds", "2"]);
    let report = Outcome::of(command.env("MESA_SHADER_CACHE_DISABLE", "true")).json();
    assert_eq!(report[0]["hooks"][0]["backend"], "gpu");
}
