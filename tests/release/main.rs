//! Scripts give what version 0.1.0 gave: the same counts, ids, kinds, legs and random draws exactly,
//! and the same values to within rounding. `record.txt` says how it was made.

#[path = "../common/mod.rs"]
mod common;

use std::fmt::Write;
use std::path::{Path, PathBuf};

use common::{Folder, Json, hash};

/// The shipped effects, with flags that keep them small.
const SHIPPED: [(&str, &str); 13] = [
    ("bullets", "--time 2"),
    ("campfire", "--time 0.5 --hz 30 --set flames=100"),
    ("cup", "--time 1.5"),
    ("fireworks", "--time 3 --hz 30 --set stars=12"),
    ("galaxy", "--time 0.5 --set stars=1000"),
    // At the usual `rho` the paths are chaotic, and would magnify any rounding.
    ("lorenz", "--time 0.5 --hz 30 --set paths=40 --set rho=10"),
    ("magic_balls", "--time 2"),
    ("morph", "--time 5 --hz 30 --set points=200"),
    ("nebula", "--time 1 --hz 30 --set rate=100"),
    ("planet", "--time 1 --hz 30 --set winds=50"),
    ("rain", "--time 0.5 --hz 30 --set drops=100"),
    ("snow", "--time 3"),
    ("sphere_flow", "--time 3"),
];

/// The scripts beside this file. They keep their draws in attributes whose names start with `draw`.
const SMALL: [(&str, &str); 8] = [
    ("bailouts", "--time 0.7"),
    ("children", "--time 1"),
    ("crowd", "--time 0.1 --threads 2"),
    ("kinds", "--time 1 --seed 7"),
    ("restarts", "--time 2"),
    ("schedules", "--time 1"),
    ("schedules", "--time 1 --hz 7"),
    ("spawn", "--time 1"),
];

const NOTE: &str = "\
# What `ennead sim` gave in version 0.1.0 (commit 8d930cf), on x86-64 Linux. Never make it from a later version.
# `ENNEAD_BIN=<that version's program> cargo test --test release` writes it to target/tmp/record.txt.
# Each emitter has its counts; a hash of its particles' ids, kinds, legs and draws; and for each attribute that
# is in use, the sum of its values with weights hashed from the ids, over the root of their number.
";

struct Case {
    title: String,
    script: PathBuf,
    flags: &'static str,
    /// How far an attribute's values may stray, as a share of their usual size.
    tolerance: f64,
}

impl Case {
    fn new(folder: &str, (name, flags): (&str, &'static str), tolerance: f64) -> Case {
        let script = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("{folder}/{name}.lua"));
        Case { title: format!("{name} {flags}"), script, flags, tolerance }
    }
}

/// These run for long enough to magnify their rounding.
fn shipped() -> impl Iterator<Item = Case> {
    SHIPPED.into_iter().map(|run| Case::new("scripts", run, 1e-3))
}

fn small() -> impl Iterator<Item = Case> {
    SMALL.into_iter().map(|run| Case::new("tests/release/scripts", run, 2e-5))
}

fn components(value: &Json) -> Vec<f64> {
    match value {
        Json::Array(parts) => parts.iter().flat_map(components).collect(),
        Json::Bool(truth) => vec![f64::from(u8::from(*truth))],
        // An endless lifetime is written as null.
        other => vec![other.as_f64().unwrap_or(-1.0)],
    }
}

fn is_exact(field: &str) -> bool {
    matches!(field, "id" | "kind" | "leg") || field.starts_with("draw")
}

/// All of an emitter that must not differ at all.
fn exact_part(emitter: &Json) -> String {
    let mut identities = String::new();
    for particle in emitter["particles"].as_array().unwrap() {
        for (name, value) in particle.as_object().unwrap() {
            if is_exact(name) {
                write!(identities, "{value} ").unwrap();
            }
        }
    }
    let counts = ["born", "skipped", "removed", "alive"].map(|count| format!("{count}={}", emitter[count]));
    format!("{} {} {:016x}", emitter["name"], counts.join(" "), hash(&identities))
}

/// One attribute of all an emitter's particles.
struct Summary {
    /// It moves by about as much as the values do, whichever particles they belong to.
    weighted_sum: f64,
    root_mean_square: f64,
    /// Some value is neither 0 nor 1, as the defaults are.
    in_use: bool,
}

fn summary(emitter: &Json, attribute: &str) -> Summary {
    let (mut sum, mut squares, mut count, mut in_use) = (0.0, 0.0, 0.0_f64, false);
    for particle in emitter["particles"].as_array().unwrap() {
        for (place, value) in components(&particle[attribute]).into_iter().enumerate() {
            let weight = (hash(&format!("{} {place} weight", particle["id"])) >> 32) as i32;
            sum += value * f64::from(weight) / f64::from(i32::MAX);
            squares += value * value;
            count += 1.0;
            in_use |= value != 0.0 && value != 1.0;
        }
    }
    Summary { weighted_sum: sum / count.sqrt(), root_mean_square: (squares / count).sqrt(), in_use }
}

/// An emitter's line of the record.
fn line(emitter: &Json) -> String {
    let mut line = format!("{} |", exact_part(emitter));
    let names = emitter["particles"][0].as_object().into_iter().flat_map(|particle| particle.keys());
    for name in names.filter(|name| !is_exact(name)) {
        let Summary { weighted_sum, in_use, .. } = summary(emitter, name);
        if in_use {
            write!(line, " {name}={weighted_sum:.6e}").unwrap();
        }
    }
    line
}

impl Case {
    fn run(&self, more_flags: &[&str]) -> Vec<Json> {
        let mut args = vec!["sim", self.script.to_str().unwrap()];
        args.extend(self.flags.split(' ').chain(more_flags.iter().copied()));
        Folder::empty().run(&args).json()["emitters"].as_array().unwrap().clone()
    }

    fn check(&self, emitters: &[Json]) {
        let title = &self.title;
        let section = include_str!("record.txt").lines().skip_while(|line| line != title).skip(1);
        let lines: Vec<&str> = section.take_while(|line| !line.is_empty()).collect();
        assert_eq!(emitters.len(), lines.len(), "{title}");
        for (emitter, line) in emitters.iter().zip(lines) {
            let (exact, sums) = line.split_once(" |").unwrap();
            assert_eq!(exact_part(emitter), exact, "{title}");
            for (attribute, recorded) in sums.split_whitespace().map(|sum| sum.split_once('=').unwrap()) {
                let found = summary(emitter, attribute);
                let error = (found.weighted_sum - recorded.parse::<f64>().unwrap()).abs();
                let (name, share) = (&emitter["name"], error / found.root_mean_square);
                assert!(share <= self.tolerance, "{title}: {attribute} of {name} is off by {share:e}");
            }
        }
    }
}

#[test]
fn compiled_scripts_give_what_they_gave() {
    let runs: Vec<_> = shipped().chain(small()).map(|case| (case.run(&[]), case)).collect();
    let mut record = NOTE.to_owned();
    for (emitters, case) in &runs {
        writeln!(record, "\n{}", case.title).unwrap();
        emitters.iter().for_each(|emitter| writeln!(record, "{}", line(emitter)).unwrap());
    }
    std::fs::write(Path::new(env!("CARGO_TARGET_TMPDIR")).join("record.txt"), record).unwrap();
    runs.iter().for_each(|(emitters, case)| case.check(emitters));
}

#[test]
fn interpreted_scripts_give_the_same() {
    small().for_each(|case| case.check(&case.run(&["--interpret"])));
}
