//! The time that `fx.data` takes for a CSV of a million rows, against the `csv` crate parsing its numbers.
//!
//!     cargo bench --bench data

#[path = "../tests/common/mod.rs"]
mod common;

use std::fmt::Write;
use std::path::Path;
use std::process::Command;
use std::time::Instant;

use common::{Folder, Outcome};
use ennead::{Effect, Options, Source};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

const ROWS: usize = 1_000_000;
const TURNS: usize = 7;
const SCRIPT: &str = "assert(#fx.data('rows.csv') == 1e6) fx.emitter {}";
const RIVALS: [&str; 4] = ["csv crate", "fx.data", "one thread", "script saved"];

/// Each is timed in a process of its own, since memory is quicker to use a second time.
fn main() {
    let args: Vec<String> = std::env::args().collect();
    if let [_, flag, rival] = &args[..]
        && flag == "--time"
    {
        return print!("{}", time(rival));
    }
    println!("{:30}{}", "best of 7; the target is 2", RIVALS.map(|rival| format!("{rival:>18}")).concat());
    for (columns, places) in [(3, Some(4)), (5, Some(4)), (8, Some(4)), (5, None)] {
        let folder = Folder::with_script(SCRIPT);
        folder.write("rows.csv", table(columns, places));
        let mut best = [f64::INFINITY; RIVALS.len()];
        for _ in 0..TURNS {
            for (rival, best) in RIVALS.iter().zip(&mut best) {
                let mut command = Command::new(std::env::current_exe().unwrap());
                let outcome = Outcome::of(command.args(["--time", rival]).current_dir(folder.root()));
                *best = best.min(outcome.success().stdout.parse().unwrap());
            }
        }
        let digits = places.map_or("every digit".to_owned(), |places| format!("{places} places"));
        let figures = best.map(|seconds| format!("{:8.0} ms ({:.2})", seconds * 1e3, seconds / best[0]));
        println!("{:30}{}", format!("{columns} columns, {digits}"), figures.concat());
    }
}

fn table(columns: usize, places: Option<usize>) -> String {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
    let mut text = ["x", "y", "z", "size", "mass", "u", "v", "w"][..columns].join(",");
    for cell in 0..ROWS * columns {
        let (before, number) =
            (if cell % columns == 0 { '\n' } else { ',' }, random.random_range(-100.0..100.0_f64));
        match places {
            Some(places) => write!(text, "{before}{number:.places$}").unwrap(),
            None => write!(text, "{before}{number}").unwrap(),
        }
    }
    text + "\n"
}

/// In seconds. Ennead's is a whole load, until the script has run.
fn time(rival: &str) -> f64 {
    let mut began = Instant::now();
    if rival == "csv crate" {
        let numbers = std::hint::black_box(parse(Path::new("rows.csv")));
        assert!(numbers.len().is_multiple_of(ROWS));
        return began.elapsed().as_secs_f64();
    }
    let mut options = Options::default();
    options.threads = (rival == "one thread").then_some(1);
    let mut effect = Effect::load(Source::file("main.lua"), options).unwrap();
    if rival == "script saved" {
        std::fs::write("main.lua", format!("{SCRIPT} -- {}", std::process::id())).unwrap();
        began = Instant::now();
        assert!(effect.reload().unwrap());
    }
    began.elapsed().as_secs_f64()
}

/// The crate's quick way, with one record used again and again.
fn parse(path: &Path) -> Vec<f64> {
    let (mut reader, mut record) = (csv::Reader::from_path(path).unwrap(), csv::StringRecord::new());
    let mut numbers = Vec::new();
    while reader.read_record(&mut record).unwrap() {
        numbers.extend(record.iter().map(|cell| cell.parse::<f64>().unwrap()));
    }
    numbers
}
