//! Inside LÖVE, the CPU time to update and draw 100,000 sprites: Ennead on one thread, against LÖVE's own
//! particle system. It needs `love` and `xvfb-run`, and builds the C library.
//!
//! With a graphics card, a game's CPU hands the driver its vertices and is done. Mesa's software driver goes on
//! to shade and rasterise them, partly on the game's own thread. So the frames are timed twice, the same for
//! both rivals: with `GALLIUM_NOOP`, under which Mesa checks every call and then does nothing, and with all
//! of the driver's work counted. The first leaves out a real driver's copy of each upload, which for Ennead is
//! 6.8 MB. Rivals take turns, and each keeps its best median of five frames.

use std::path::Path;
use std::process::{Command, Stdio};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const COUNT: f64 = 100_000.0;

/// The milliseconds of LÖVE and then Ennead, with added light and then with alpha.
fn frame_times(is_rasterised: bool) -> Vec<f64> {
    let library = Path::new(env!("CARGO_BIN_EXE_ennead")).with_file_name("c").join("libennead.so");
    let mut love = Command::new("xvfb-run");
    love.args(["-a", "love", &format!("{ROOT}/benches/love"), ROOT]).arg(library);
    love.arg(if is_rasterised { "3" } else { "40" }).env("GALLIUM_NOOP", (!is_rasterised).to_string());
    // With a thread of its own, Mesa's empty driver maps fresh memory for every upload, and may crash.
    love.env("GALLIUM_THREAD", "false");
    let output =
        love.env("LIBGL_ALWAYS_SOFTWARE", "true").stderr(Stdio::inherit()).output().expect("xvfb-run starts");
    let printed = String::from_utf8_lossy(&output.stdout);
    let numbers: Vec<f64> = printed.split_whitespace().filter_map(|word| word.parse().ok()).collect();
    assert!(numbers.len() == 8, "love did not run: {printed}");
    assert!(numbers.iter().step_by(2).all(|alive| (alive / COUNT - 1.0).abs() < 0.02), "{printed}");
    numbers.into_iter().skip(1).step_by(2).collect()
}

fn main() {
    let built = Command::new(format!("{ROOT}/src/capi/build.sh")).stdout(Stdio::null()).status();
    assert!(built.is_ok_and(|status| status.success()), "the C library did not build");
    for (is_rasterised, title) in [(false, "up to the driver"), (true, "with rasterising in software")] {
        println!("CPU time to update and draw 100,000 sprites, {title}");
        let blends = ["add", "alpha, which only Ennead sorts"];
        for (blend, &[love, ennead]) in blends.iter().zip(frame_times(is_rasterised).as_chunks().0) {
            let verdict = match (is_rasterised, ennead < love) {
                (true, _) => "",
                (_, true) => "     below 1: met",
                (_, false) => "     below 1: MISSED",
            };
            println!(
                "  {blend:<32}LÖVE{love:>8.2} ms   Ennead{ennead:>8.2} ms   ratio{:>6.2}{verdict}",
                ennead / love
            );
        }
    }
}
