//! Runs scripts beside files that the tests have made.

use std::io::Cursor;
use std::sync::{Arc, Mutex};

use ennead::glam::Vec3;
use ennead::{Effect, Fault, Message, Options, Source};

use crate::common::Folder;

pub const RED: [u8; 4] = [255, 0, 0, 255];
pub const GREEN: [u8; 4] = [0, 255, 0, 255];
pub const BLUE: [u8; 4] = [0, 0, 255, 255];
pub const WHITE: [u8; 4] = [255; 4];
/// The byte 128 in linear light, by IEC 61966-2-1.
pub const HALF_GREY: f32 = 0.215_860_5;

/// `near` asserts that two numbers or vectors agree.
const NEAR: &str = "local function near(a, b, within) local d = a - b \
    assert((type(d) == 'vector' and d:length() or math.abs(d)) <= (within or 1e-5), `{a} is not {b}`) end ";

/// From the top row down.
pub fn png(width: u32, pixels: &[[u8; 4]]) -> Vec<u8> {
    let image = image::RgbaImage::from_raw(width, pixels.len() as u32 / width, pixels.concat()).unwrap();
    let mut bytes = Cursor::new(Vec::new());
    image.write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}

/// Red and green above, blue and white below.
pub fn quarters() -> Vec<u8> {
    png(2, &[RED, GREEN, BLUE, WHITE])
}

/// The colour of [`quarters`] on this side of its centre.
pub fn quarter(offset: Vec3) -> Vec3 {
    [[Vec3::Z, Vec3::ONE], [Vec3::X, Vec3::Y]][usize::from(offset.y > 0.0)][usize::from(offset.x > 0.0)]
}

pub fn folder_with(name: &str, contents: impl AsRef<[u8]>) -> Folder {
    let folder = Folder::empty();
    folder.write(name, contents);
    folder
}

/// The effect after 0.1 seconds, and its warnings.
pub fn try_run(folder: &Folder, script: &str, mut options: Options) -> Result<(Effect, Vec<String>), Fault> {
    let warnings = Arc::new(Mutex::new(Vec::new()));
    let heard = warnings.clone();
    options.limits.seconds = crate::common::patient().limits.seconds;
    options.on_message = Arc::new(move |message| {
        if let Message::Warning(warning) = message {
            heard.lock().unwrap().push(warning);
        }
    });
    let path = folder.write("main.lua", format!("{NEAR}{script}\nfx.emitter {{ name = 'spare' }}"));
    let mut effect = Effect::load(Source::file(path), options)?;
    effect.advance(0.1)?;
    Ok((effect, warnings.lock().unwrap().clone()))
}

/// Runs a script that makes its own assertions, and gives no warning.
#[track_caller]
pub fn passes(folder: &Folder, script: &str) {
    assert_eq!(warnings(folder, script), [""; 0]);
}

#[track_caller]
pub fn warnings(folder: &Folder, script: &str) -> Vec<String> {
    try_run(folder, script, Options::default()).unwrap().1
}

#[track_caller]
pub fn fails_with(folder: &Folder, script: &str, options: Options, wanted: &str) {
    let fault = try_run(folder, script, options).map(drop).expect_err(script).to_string();
    assert!(fault.contains(wanted), "{script}\ngave: {fault}\nwanted: {wanted}");
}

#[track_caller]
pub fn fails(folder: &Folder, script: &str, wanted: &str) {
    fails_with(folder, script, Options::default(), wanted);
}

pub fn with_data_limit(mib: usize) -> Options {
    let mut options = Options::default();
    options.limits.data_mib = mib;
    options
}

#[derive(Debug, PartialEq)]
pub struct Dot {
    pub position: Vec3,
    pub velocity: Vec3,
    pub color: Vec3,
    pub alpha: f32,
}

pub fn dots_of(effect: &Effect) -> Vec<Dot> {
    let pool = effect.emitter("e").unwrap().pools().next().unwrap();
    let part = |name, part: usize, at| pool.attribute(name).unwrap()[part].get(at);
    let vector = |name, at| Vec3::from([0, 1, 2].map(|axis| part(name, axis, at)));
    let dot = |at| Dot {
        position: vector("position", at),
        velocity: vector("velocity", at),
        color: vector("color", at),
        alpha: part("alpha", 0, at),
    };
    (0..pool.len()).map(dot).collect()
}

/// The particles of a burst with these fields. Every hook compiles, and gives the interpreter's bytes
/// on one thread and on three.
#[track_caller]
pub fn dots(folder: &Folder, top: &str, count: usize, fields: &str) -> Vec<Dot> {
    let script =
        format!("{top}\nfx.emitter {{ name = 'e', bursts = {{ {{ count = {count} }} }}, {fields} }}");
    let [interpreted, compiled, threaded] =
        [(true, 1), (false, 1), (false, 3)].map(|(interpret, threads)| {
            let mut options = Options::default();
            (options.interpret, options.threads) = (interpret, Some(threads));
            dots_of(&try_run(folder, &script, options).unwrap().0)
        });
    assert_eq!([interpreted.len(), compiled.len()], [count; 2]);
    assert_eq!(interpreted.iter().zip(&compiled).find(|(a, b)| a != b), None, "{script}");
    assert!(compiled == threaded, "{script}");
    let report = folder.run(&["check", "main.lua", "--json", "--time", "0.1"]).json();
    let hooks = report[0]["hooks"].as_array().unwrap();
    assert!(!hooks.is_empty() && hooks.iter().all(|hook| hook["mode"] == "compiled"), "{hooks:#?}");
    compiled
}

/// Asserts that about `share` of the dots pass `test`: within four standard deviations.
#[track_caller]
pub fn assert_share(dots: &[Dot], share: f64, test: impl Fn(&Dot) -> bool) {
    let count = dots.len() as f64;
    let found = dots.iter().filter(|dot| test(dot)).count() as f64 / count;
    assert!((found - share).abs() <= 4.0 * (share * (1.0 - share) / count).sqrt(), "{found} is not {share}");
}

#[track_caller]
pub fn assert_colors(dots: &[Dot], wanted: impl Fn(Vec3) -> Vec3) {
    let wrong = dots.iter().find(|dot| !dot.color.abs_diff_eq(wanted(dot.position), 1e-4));
    assert_eq!(wrong.map(|dot| (dot, wanted(dot.position))), None);
}
