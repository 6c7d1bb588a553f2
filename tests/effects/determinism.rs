//! Compiled hooks give the same bytes on every system and processor, at any count of threads, as machine code and
//! on the tape. `.ci/targets` runs these tests for Windows and Arm.
//!
//! A change that is meant to alter a result changes its hash: the failure shows the new line of `hashes.txt`.

use crate::common::{Folder, hash};
use crate::gallery::SMALL;

const HASHES: &str = include_str!("determinism/hashes.txt");
/// Their timelines take sines near multiples of π, for which the maths libraries of systems give other last digits.
const BY_THE_SYSTEMS_SINE: [&str; 2] = ["bullets", "magic_balls"];

/// The line of `hashes.txt` for a run of `sim`.
fn line(name: &str, args: &[&str]) -> String {
    let run = |flags: &[&str]| {
        Folder::empty().run(&[&["sim", "--max-seconds=600"], args, flags].concat()).success().stdout
    };
    let state = run(&["--threads=2"]);
    assert!(state == run(&["--threads=1", "--no-jit"]), "{name} differs on the tape");
    format!("{name} {:016x}", hash(&state))
}

#[track_caller]
fn assert_recorded(lines: impl Iterator<Item = String>) {
    let new: Vec<String> = lines.filter(|line| !HASHES.lines().any(|known| known == line)).collect();
    assert!(new.is_empty(), "these are not in hashes.txt:\n{}", new.join("\n"));
}

#[test]
fn every_built_in_effect_has_its_hash() {
    let is_portable = |name: &&str| cfg!(target_os = "linux") || !BY_THE_SYSTEMS_SINE.contains(name);
    assert_recorded(ennead::builtin_names().filter(is_portable).map(|name| {
        let small = SMALL.iter().filter(|small| small.0 == name);
        let settings: Vec<String> = small.map(|(_, name, value)| format!("--set={name}={value}")).collect();
        let mut args = vec![name, "--time=1.5", "--hz=20"];
        args.extend(settings.iter().map(String::as_str));
        line(name, &args)
    }));
}

#[test]
fn every_function_has_its_hash() {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/effects/determinism/functions.lua");
    let families = ["arithmetic", "elementary", "in_f64", "uniform", "library", "bits"];
    assert_recorded(families.into_iter().map(|family| {
        let args = [script, "--time=0.1", &format!("--set=family={family}")];
        let report = Folder::empty().run(&[&["check", "--json"], &args[..]].concat()).json();
        for hook in report[0]["hooks"].as_array().unwrap() {
            assert_ne!(hook["mode"], "interpreted", "{hook}");
        }
        line(&format!("functions/{family}"), &args)
    }));
}
