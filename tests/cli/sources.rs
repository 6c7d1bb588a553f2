//! A script's hooks compile, and its errors name their lines, whatever else its source holds.

use crate::common::{Folder, Json, particles, run, sim};

const EMITTER: &str = "
fx.emitter {
  rate = 60,
  process = function(p, dt) p.size = p.size + dt end,
}";

/// The mode of each hook in what `check --json` printed.
fn modes(report: &Json) -> Vec<&str> {
    report[0]["hooks"].as_array().unwrap().iter().map(|hook| hook["mode"].as_str().unwrap()).collect()
}

#[test]
fn no_form_of_luaus_syntax_keeps_a_hook_from_compiling() {
    let script = format!("local function unused(...)\n{}\nend{EMITTER}", include_str!("every_syntax.luau"));
    assert_eq!(modes(&run("check", &script, &["--json", "--time", "0.1"]).json()), ["compiled"]);
}

#[test]
fn a_function_that_is_too_deep_or_large_costs_only_the_hooks_that_call_it() {
    let sum = format!("1{}", " + 1".repeat(200));
    for (value, reason) in
        [(sum, "nests too deeply"), (format!("#{{ {} }}", "1,".repeat(200_000)), "too large")]
    {
        let script = format!(
            "local top = {value}\nlocal function size() return {value} end
            fx.emitter {{ rate = 20, process = {{ function(p) p.size = size() end, function(p) p.roll = top end }} }}"
        );
        let report = run("check", &script, &["--json", "--time", "0.1"]).json();
        assert_eq!(modes(&report), ["interpreted", "compiled"]);
        let slow = &report[0]["hooks"][0];
        assert!(slow["reason"].as_str().unwrap().contains(reason) && slow["line"] == 2, "{slow}");
    }
}

#[test]
fn a_function_that_is_not_kept_still_finds_a_particles_history() {
    let script = format!(
        "local function late(p) p.frame = p.previous.x + p.from.size{} end
        fx.emitter {{ name = 'e', init = {{ size = 2 }}, process = function(p) late(p) end }}:emit(1)",
        " + 1".repeat(200)
    );
    assert_eq!(particles(&sim(&script, 0.1, &[]), "e")[0]["frame"], 202.0);
}

/// A script of nearly 4 MiB: `item` over and over, with its number for any `N`.
fn filled(before: &str, item: &str, after: &str) -> String {
    let mut script = before.to_owned();
    for number in 1.. {
        if script.len() + item.len() > (4 << 20) - 400 {
            break;
        }
        script += &item.replace('N', &number.to_string());
    }
    script + after
}

#[test]
fn an_error_after_megabytes_of_data_names_its_line() {
    let data = filled("local stars = {\n", "{ x = N, y = 2 },\n", "}\n");
    let folder = Folder::with_script(&format!(
        "{data}fx.emitter {{\n  bursts = {{\n    {{ count = 1 }},\n    {{ count = -1 }},\n  }},\n}}"
    ));
    let message = folder.run(&["check", "main.lua", "--max-seconds", "120"]).failure(1);
    assert!(message.contains(&format!("main.lua:{}: count must", data.lines().count() + 4)), "{message}");
}

/// What `check --json` prints, and the most bytes that were resident while it ran.
#[cfg(target_os = "linux")]
#[expect(clippy::zombie_processes, reason = "wait4 reaps it")]
fn check_with_peak_memory(script: &str) -> (Json, usize) {
    let folder = Folder::with_script(script);
    let mut command =
        folder.command(&["check", "main.lua", "--json", "--time", "0.1", "--max-seconds", "120"]);
    let mut child = command.stdout(std::process::Stdio::piped()).spawn().unwrap();
    let report = serde_json::from_reader(child.stdout.take().unwrap()).unwrap();
    // SAFETY: `rusage` is plain data, and nothing else waits for this child.
    let usage = unsafe {
        let mut usage: libc::rusage = std::mem::zeroed();
        assert!(libc::wait4(child.id() as i32, &mut 0, 0, &mut usage) > 0);
        usage
    };
    (report, usage.ru_maxrss as usize * 1024)
}

#[test]
#[cfg(target_os = "linux")]
fn a_script_of_4_mib_loads_in_under_300_mb() {
    let functions = format!("function() return {{ {} }} end,", "1,".repeat(5000));
    for (before, item, after) in [
        ("local data = {", "1,", "}"),
        ("local function make() return {", "1,", "} end local data = make()"),
        ("local data = {", "{x=1,y=2},", "}"),
        ("local data = {", "'N',", "}"),
        ("local data = {", &functions, "}"),
        ("local data = {}\n", "data[N] = 1\n", ""),
        ("local function add() end\n", "add(1, 2)\n", ""),
        ("local text = [[", "line N\n", "]]"),
    ] {
        let (report, peak) = check_with_peak_memory(&(filled(before, item, after) + EMITTER));
        assert_eq!(modes(&report), ["compiled"], "{before}{item:.40}");
        assert!(peak < 300_000_000, "{before}{item:.40} took {peak} bytes");
    }
}
