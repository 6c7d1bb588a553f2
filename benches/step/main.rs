//! What a step costs, as ratios against baselines measured in the same run.
//!
//! `cargo bench --bench step` runs everything; names after `--` choose among the parts. There, `--avx2`
//! holds Ennead and the baselines by hand to that width, and `--no-jit` measures the tape.

mod by_hand;
mod compiling;
mod flock;
mod flow;
mod forms;
mod fountain;
mod functions;
mod images;
mod instances;
/// The baselines that are fused by hand get the same instructions, and the same noise, as the library.
#[expect(dead_code, unused_imports)]
#[path = "../../src/math"]
mod math {
    pub mod cache;
    pub mod elementary;
    pub mod number;
    pub mod quat;
    pub mod random;
    pub mod simd;
    pub mod simplex;
    pub mod tables;
    pub mod vector;
}
mod measure;
mod memory;
mod mesh;
mod report;
mod scalar_flow;
mod slime;
mod swirl;
mod tuning;
mod untuned;

fn main() {
    if compiling::serve() {
        return;
    }
    let parts: [(&str, fn()); _] = [
        // It is first, since memory that the others have freed would hide any growth.
        ("plays", instances::memory),
        ("flow", flow::run),
        ("swirl", swirl::run),
        ("hand", swirl::against_hand),
        ("untuned", untuned::run),
        ("interpreter", swirl::interpreter),
        ("scaling", swirl::scaling),
        ("births", fountain::births),
        ("fountain", fountain::run),
        ("fountains", instances::fountains),
        ("play", instances::playing),
        ("explosions", instances::explosions),
        ("memory", memory::run),
        ("slime", slime::run),
        ("compiling", compiling::run),
        ("functions", functions::run),
        ("mesh", mesh::run),
        ("flock", flock::run),
        ("forms", forms::run),
        ("worst", forms::worst),
        ("lists", forms::lists),
        ("images", images::run),
        ("drag", tuning::drag),
        ("sound", tuning::sound),
        ("idle", forms::idle),
    ];
    let chosen: Vec<String> = std::env::args().skip(1).filter(|arg| !arg.starts_with('-')).collect();
    for (name, run) in parts {
        if chosen.is_empty() || chosen.iter().any(|chosen| chosen == name) {
            println!("\n{name}");
            run();
        }
    }
}
