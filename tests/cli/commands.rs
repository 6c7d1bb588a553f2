//! What `sim`, `check` and `bench` print, and the flags that they share.

use serde_json::json;

use crate::STEADY;
use crate::common::{Folder, emitter, number, particles, run, sim, vector};

fn times(script: &str, flags: &[&str]) -> Vec<f64> {
    run("sim", script, flags).json_lines().iter().map(|state| number(&state["time"])).collect()
}

#[test]
fn the_state_has_every_field_and_attribute() {
    let script = "
        local e = fx.emitter { name = 'e', attributes = { heat = 2, armed = true, home = vec3(1, 2, 3) } }
        e:emit(1, { lifetime = math.huge, velocity = vec3(0, 2, 0) })
        fx.object { name = 'box', mesh = mesh.cube(), position = vec3(4, 5, 6) }";
    let mut state = sim(script, 1.0, &["--hz", "4"]);
    let particle = state["emitters"][0]["particles"][0].take();
    let expected = json!({
        "id": 1, "kind": "default", "age": 1.0, "leg": 1, "position": [0.0, 2.0, 0.0],
        "rotation": [0.0, 0.0, 0.0, 1.0], "velocity": [0.0, 2.0, 0.0], "spin": [0.0, 0.0, 0.0],
        "direction": [0.0, 1.0, 0.0], "size": 1.0, "scale": [1.0, 1.0, 1.0], "angle": 0.0, "roll": 0.0,
        "frame": 0.0, "color": [1.0, 1.0, 1.0], "alpha": 1.0, "lifetime": null,
        "heat": 2.0, "armed": true, "home": [1.0, 2.0, 3.0],
    });
    assert_eq!(particle, expected);
    let counts =
        json!({ "name": "e", "born": 1, "skipped": 0, "removed": 0, "alive": 1, "particles": [null] });
    assert_eq!((&state["time"], &state["emitters"]), (&json!(1.0), &json!([counts])));
    assert_eq!(state["objects"][0]["name"], "box");
    assert_eq!(state["objects"][0]["position"], json!([4.0, 5.0, 6.0]));
}

#[test]
fn particles_come_in_order_of_id_across_kinds_and_deaths() {
    let script = "fx.emitter { name = 'e', rate = 500, init = { lifetime = { 0.1, 1 } },
        kinds = { fx.kind { name = 'a' }, fx.kind { name = 'b' } } }";
    let state = sim(script, 2.0, &[]);
    let ids: Vec<_> = particles(&state, "e").iter().map(|particle| number(&particle["id"])).collect();
    assert!(ids.len() > 200 && ids.is_sorted_by(|a, b| a < b));
}

#[test]
fn time_is_rounded_to_steps_and_counts_from_the_prewarm() {
    assert_eq!(times(STEADY, &["--time", "0"]), [0.0]);
    assert_eq!(times(STEADY, &["--time", "0.26", "--hz", "10"]), [0.3]);
    let state = sim(&format!("fx.scene {{ prewarm = 2.1 }} {STEADY}"), 1.0, &[]);
    assert_eq!((&state["time"], &emitter(&state, "e")["born"]), (&json!(1.0), &json!(31)));
}

#[test]
fn every_prints_at_each_multiple_and_at_the_end() {
    assert_eq!(times(STEADY, &["--time", "1", "--every", "0.25"]), [0.25, 0.5, 0.75, 1.0]);
    assert_eq!(times(STEADY, &["--time", "1", "--every", "0.4"]), [0.4, 0.8, 1.0]);
    assert_eq!(times(STEADY, &["--time", "1", "--every", "1e-9", "--hz", "2"]), [0.5, 1.0]);
    // 0.14 is 1.4 steps: the lines keep to its multiples rather than drifting.
    assert_eq!(times(STEADY, &["--time", "0.7", "--every", "0.14", "--hz", "10"]), [0.1, 0.3, 0.4, 0.6, 0.7]);
}

#[test]
fn summary_leaves_out_the_particles() {
    let expected = json!([{ "name": "e", "born": 10, "skipped": 0, "removed": 0, "alive": 10 }]);
    assert_eq!(sim(STEADY, 1.0, &["--summary"])["emitters"], expected);
}

#[test]
fn set_takes_each_type_and_the_last_value_wins() {
    let script = "
        local params = fx.params { n = 1, on = false, at = vec3(0, 0, 0), tint = '#000000',
          mode = { 'a', choices = { 'a', 'b=c' } } }
        fx.emitter { name = 'e' }:emit(1, { size = params.n, position = params.at, color = params.tint,
          alpha = params.on and 0.5 or 1, frame = #params.mode })";
    let settings = ["n=9", "n=-1.5", "on=true", "at=1,2,3", "tint=#ff0000", "mode=b=c"];
    let state = sim(script, 0.1, settings.map(|setting| ["--set", setting]).as_flattened());
    let read = ["size", "alpha", "position", "color", "frame"].map(|name| &particles(&state, "e")[0][name]);
    assert_eq!(json!(read), json!([-1.5, 0.5, [1.0, 2.0, 3.0], [1.0, 0.0, 0.0], 3.0]));
}

#[test]
fn the_mouse_is_in_place_for_the_prewarm() {
    let script = "fx.scene { prewarm = 0.5 }
        fx.emitter { name = 'e', rate = 10, init = function(p) p.position = vec3(fx.input.mouse.x, fx.input.mouse.y, 0) end }";
    let state = sim(script, 0.0, &["--mouse", "0.25,1"]);
    assert_eq!(vector(&particles(&state, "e")[0]["position"]).to_array(), [0.25, 1.0, 0.0]);
}

#[test]
fn the_seed_changes_a_run_and_the_thread_count_does_not() {
    let script = "fx.emitter { rate = 20000, init = { size = { 0, 1 } } }";
    let output = |flags: &[&str]| run("sim", script, &[&["--time", "0.5"], flags].concat()).success().stdout;
    assert!(output(&["--threads", "1"]) == output(&["--threads", "3"]));
    assert!(output(&[]) != output(&["--seed", "1"]));
}

#[test]
fn max_particles_skips_and_warns() {
    let outcome = run("sim", STEADY, &["--time", "1", "--max-particles", "4"]);
    assert_eq!(outcome.stderr.matches("warning").count(), 1, "{}", outcome.stderr);
    let state = outcome.json();
    assert_eq!((&emitter(&state, "e")["alive"], &emitter(&state, "e")["skipped"]), (&json!(4), &json!(6)));
}

const TWO_MODES: &str = "local calls = 0
fx.emitter { name = 'e', rate = 10, process = {
  function(p) p.size = 2 end,
  function(p) calls = calls + 1 end,
} }";

#[test]
fn check_tells_how_each_hook_runs() {
    let report = run("check", TWO_MODES, &["--json"]).json();
    assert_eq!(report[0]["script"], "main.lua");
    let fields =
        |hook: usize| ["emitter", "hook", "mode", "line"].map(|name| report[0]["hooks"][hook][name].clone());
    assert_eq!(
        json!([fields(0), fields(1)]),
        json!([["e", "process", "compiled", 3], ["e", "process", "interpreted", 4]])
    );

    let reason = report[0]["hooks"][1]["reason"].as_str().unwrap();
    let table = run("check", TWO_MODES, &[]).success().stdout;
    assert!(table.contains("main.lua:4") && table.contains(reason), "{table}");
    assert_eq!(
        run("check", TWO_MODES, &["--json", "--interpret"]).json()[0]["hooks"][0]["mode"],
        "interpreted"
    );
}

#[test]
fn check_names_backends_and_heads_its_columns() {
    let hooks = &run("check", TWO_MODES, &["--json", "--no-jit"]).json()[0]["hooks"];
    assert_eq!([&hooks[0]["backend"], &hooks[1]["backend"]], ["tape", "interpreter"]);
    let table = run("check", TWO_MODES, &[]).success().stdout;
    let headings: Vec<_> =
        table.lines().nth(1).unwrap().split("  ").map(str::trim).filter(|word| !word.is_empty()).collect();
    assert_eq!(headings, ["emitter", "hook", "mode", "per particle", "per step", "line"]);
    assert!(table.contains("\n  total "), "{table}");
}

#[test]
fn check_times_the_steps_that_bench_does_and_says_nothing_in_them() {
    let script = "local e = fx.emitter { process = function(p) p.size = 2 end, init = { lifetime = 99 } }
        fx.run(function() fx.wait(1.01) print('late') e:emit(500) end)
        fx.on('step', function() e:each(function(p) p.alpha = 0.5 end) end)";
    let outcome = run("check", script, &["--json", "--time", "1"]);
    assert_eq!(outcome.stderr, "");
    let report = &outcome.json()[0];
    assert_eq!(report["alive"], 500);
    let scripts = ["handlers_ms", "timelines_ms", "each_ms"].map(|cost| &report["scripts"][cost]);
    let costs = scripts.into_iter().chain([&report["step_ms"], &report["hooks"][0]["step_ms"]]);
    assert!(costs.map(number).all(|cost| cost > 0.0), "{report}");
    assert_eq!(run("check", script, &["--json", "--time", "0"]).json()[0]["step_ms"], json!(null));
}

#[test]
fn check_goes_on_after_a_broken_script() {
    let folder = Folder::with_script(STEADY);
    folder.write(
        "late.lua",
        "fx.emitter { rate = 1, init = function() if fx.time > 1.5 then error('late') end end }",
    );
    let outcome = folder.run(&["check", "late.lua", "main.lua", "--json"]);
    let report: serde_json::Value = serde_json::from_str(&outcome.stdout).unwrap();
    assert!(outcome.failure(1).contains("late.lua:1: late"));
    assert_eq!((report[0].get("error").is_some(), report[1].get("error").is_some()), (true, false));
    folder.run(&["check", "late.lua", "--time", "1"]).success();
}

#[test]
fn bench_reports_consistent_medians() {
    let script = "fx.emitter {}:emit(1000, { lifetime = math.huge })";
    let report = run("bench", script, &["--time", "0.1", "--json"]).json();
    assert_eq!(report["alive"], 1000);
    assert!((number(&report["ns_per_particle"]) / number(&report["step_ms"]) - 1000.0).abs() < 1e-6);
    assert!(run("bench", "fx.emitter {}", &["--json"]).json()["ns_per_particle"].is_null());
}

#[test]
fn a_name_is_a_built_in_effect_unless_a_file_has_it() {
    let folder = Folder::empty();
    let first_emitter =
        || folder.run(&["sim", "sphere_flow", "--time", "0"]).json()["emitters"][0]["name"].clone();
    assert_eq!(first_emitter(), "flow");
    folder.write("sphere_flow", STEADY);
    assert_eq!(first_emitter(), "e");
}

#[test]
fn odd_paths_run_the_same() {
    let folder = Folder::empty();
    let expected = sim(STEADY, 1.0, &[]);
    for name in ["with space/불꽃 火花.LUA", "-dash.luau"] {
        folder.write(name, STEADY);
        assert_eq!(folder.run(&["sim", "--time", "1", "--", name]).json(), expected);
    }
}
