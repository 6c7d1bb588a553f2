//! A sound's levels are those of its signal, whatever file holds it.

use std::f64::consts::{SQRT_2, TAU};
use std::process::Command;

use crate::common::{Folder, Outcome, number, vector};

/// A 16-bit WAV. `signal` is given the time and the channel.
fn wav(rate: u32, channels: u16, seconds: f64, signal: impl Fn(f64, u16) -> f64) -> Vec<u8> {
    let frames = (0..(seconds * f64::from(rate)) as u32).map(|frame| f64::from(frame) / f64::from(rate));
    let samples = frames.flat_map(|time| (0..channels).map(move |channel| (time, channel)));
    let data: Vec<u8> = samples
        .flat_map(|(time, channel)| ((signal(time, channel) * 32768.0).round() as i16).to_le_bytes())
        .collect();
    let [whole, length, per_second] =
        [data.len() as u32 + 36, data.len() as u32, rate * 2 * u32::from(channels)].map(u32::to_le_bytes);
    let format = [
        &[1, 0][..],
        &channels.to_le_bytes(),
        &rate.to_le_bytes(),
        &per_second,
        &(2 * channels).to_le_bytes(),
        &[16, 0],
    ];
    [&b"RIFF"[..], &whole, b"WAVEfmt \x10\0\0\0", &format.concat(), b"data", &length, &data].concat()
}

fn sine(amplitude: f64, hz: f64, time: f64) -> f64 {
    amplitude * (TAU * hz * time).sin()
}

fn ffmpeg(folder: &Folder, arguments: &str) -> Outcome {
    Outcome::of(
        Command::new("ffmpeg")
            .args(["-loglevel", "error", "-y"])
            .args(arguments.split(' '))
            .current_dir(folder.root()),
    )
    .success()
}

/// Three numbers about `sound`, as a hook has them at `time`.
fn measure(folder: &Folder, load: &str, numbers: &str, time: f64) -> [f64; 3] {
    let script = format!(
        "local sound = fx.audio({load})
        fx.emitter {{ process = function(p) p.scale = vec3({numbers}) end }}:emit(1, {{ lifetime = 99 }})"
    );
    folder.write("main.lua", script);
    let state = folder.run(&["sim", "main.lua", "--time", &time.to_string()]).json();
    vector(&state["emitters"][0]["particles"][0]["scale"]).into()
}

#[track_caller]
fn assert_near(found: [f64; 3], expected: [f64; 3], tolerance: f64, what: &str) {
    assert!(
        (0..3).all(|at| (found[at] - expected[at]).abs() <= tolerance),
        "{what}: {found:?}, not {expected:?}"
    );
}

const AROUND_1000: &str = "sound:band(800, 1250), sound:band(0, 800) + sound:band(1250, 1e6), sound:level()";

#[test]
fn a_sine_is_in_its_band_alone_at_any_rate() {
    let folder = Folder::empty();
    for (rate, channels) in [(8000, 1), (22_050, 2), (44_100, 1), (48_000, 6), (96_000, 2)] {
        // The channels are opposed, and must not cancel.
        folder.write(
            "a.wav",
            wav(rate, channels, 1.0, |time, channel| {
                sine([0.6, -0.6][usize::from(channel % 2)], 1003.0, time)
            }),
        );
        assert_near(
            measure(&folder, "'a.wav'", AROUND_1000, 0.5),
            [0.6 / SQRT_2, 0.0, 0.6 / SQRT_2],
            1e-3,
            &rate.to_string(),
        );
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn every_format_has_the_same_levels_at_the_same_times() {
    let folder = Folder::empty();
    for rate in [22_050, 44_100, 48_000] {
        folder.write(
            "source.wav",
            wav(rate, 2, 2.0, |time, _| sine(if time < 1.0 { 0.5 } else { 0.0 }, 1003.0, time)),
        );
        for (name, options) in [
            ("a.wav", "-c:a pcm_s24le"),
            ("b.wav", "-c:a pcm_f32le"),
            ("a.flac", "-c:a flac"),
            ("a.mp3", "-q:a 2"),
            ("a.ogg", "-q:a 8"),
        ] {
            ffmpeg(&folder, &format!("-i source.wav {options} {name}"));
            let (load, what) = (format!("'{name}'"), format!("{name} at {rate}"));
            assert_near(
                measure(&folder, &load, AROUND_1000, 0.5),
                [0.5 / SQRT_2, 0.0, 0.5 / SQRT_2],
                0.005,
                &what,
            );
            // Half of the window has the sine. An encoder's delay would show here.
            assert_near(
                measure(&folder, &load, "sound:level(), sound.duration, 0", 1.0),
                [0.25, 2.0, 0.0],
                0.01,
                &what,
            );
        }
    }
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_file_that_does_not_know_its_length_is_read_whole() {
    let folder = Folder::empty();
    // A guess from the bit rate is far too long after a quiet start, and too short after a loud one.
    for loud in [1.0..4.0, 0.0..1.0] {
        let signal = |time: f64, _| if loud.contains(&time) { (time * time * 9e4).sin() / 2.0 } else { 0.0 };
        folder.write("source.wav", wav(44_100, 2, 4.0, signal));
        for options in ["-q:a 0 -write_xing 0 -f mp3", "-seekable 0 -f wav", "-seekable 0 -f flac"] {
            ffmpeg(&folder, &format!("-i source.wav {options} sound"));
            assert_near(
                measure(&folder, "'sound'", "sound.duration, 0, 0", 0.1),
                [4.0, 0.0, 0.0],
                0.06,
                options,
            );
        }
    }
}

#[test]
fn a_wav_from_a_pipe_is_read_whole() {
    let folder = Folder::empty();
    for length in [0x7fff_f000_u32, 0x8000_0000] {
        let mut bytes = wav(8000, 1, 2.0, |_, _| 0.0);
        bytes[4..8].copy_from_slice(&(length + 36).to_le_bytes());
        bytes[40..44].copy_from_slice(&length.to_le_bytes());
        folder.write("a.wav", bytes);
        assert_eq!(measure(&folder, "'a.wav'", "sound.duration, 0, 0", 0.1), [2.0, 0.0, 0.0]);
    }
}

/// Frames of 1,152 silent samples, at 48,000 Hz and 32 kbit/s, of which those in `damaged` cannot be decoded.
fn mp3(frames: usize, damaged: std::ops::Range<usize>) -> Vec<u8> {
    let frame =
        |at| [&[0xff, 0xfb, 0x14, 0xc0][..], &[if damaged.contains(&at) { 0x7f } else { 0 }; 92]].concat();
    (0..frames).flat_map(frame).collect()
}

#[test]
fn a_few_damaged_frames_leave_the_rest_in_its_place() {
    let folder = Folder::empty();
    folder.write("a.mp3", mp3(125, 50..57));
    assert_eq!(measure(&folder, "'a.mp3'", "sound.duration, 0, 0", 0.1), [3.0, 0.0, 0.0]);
}

#[test]
#[ignore = "needs ffmpeg"]
fn a_file_that_is_not_one_sound_of_ours_is_not_called_damaged() {
    let folder = Folder::with_script("fx.audio('sound')");
    folder.write("source.wav", wav(44_100, 2, 1.0, |time, _| (time * time * 9e4).sin() / 2.0));
    for (format, copies, words) in [("aiff", 1, "another format"), ("mp3", 2, "several sounds")] {
        ffmpeg(&folder, &format!("-i source.wav -f {format} sound"));
        folder.write("sound", std::fs::read(folder.path("sound")).unwrap().repeat(copies));
        let message = folder.run(&["sim", "main.lua", "--time", "0"]).failure(1);
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn bands_add_up_as_powers_and_follow_the_clock() {
    let folder = Folder::empty();
    folder.write("a.wav", wav(44_100, 1, 1.0, |time, _| sine(0.3, 60.0, time) + sine(0.4, 5000.0, time)));
    let bands = "sound:band(20, 120), sound:band(4000, 6000), sound:band(0, math.huge)";
    let heard = [0.3 / SQRT_2, 0.4 / SQRT_2, 0.5 / SQRT_2];
    assert_near(measure(&folder, "'a.wav'", bands, 0.5), heard, 1e-3, "within");
    assert_near(measure(&folder, "'a.wav'", bands, 1.5), [0.0; 3], 0.0, "after its end");
    assert_near(
        measure(&folder, "'a.wav', { loop = true, volume = 0 }", bands, 3.0),
        heard,
        1e-3,
        "across the seam",
    );
}

#[test]
fn a_timeline_hears_its_own_moment_and_a_sound_keeps_the_clock_of_its_script() {
    let folder = Folder::with_script(
        "local sound, e = fx.audio('a.wav'), fx.emitter {}
        local part = fx.effect(function()
          local own = fx.audio('a.wav')
          fx.emitter { process = function(p) p.size, p.alpha = own:level(), sound:level() end }:emit(1, { lifetime = 9 })
        end)
        fx.run(function() fx.wait(0.25) e:emit(1, { size = sound:level(), lifetime = 9 }) fx.wait(0.25) part:play() end)",
    );
    // Its level is its time, but for the window's spread.
    folder.write("a.wav", wav(8000, 1, 1.0, |time, _| time));
    let state = folder.run(&["sim", "main.lua", "--time", "0.9", "--hz", "10"]).json();
    let levels = [(0, "size"), (1, "size"), (1, "alpha")]
        .map(|(at, name)| number(&state["emitters"][at]["particles"][0][name]));
    assert_near(
        levels,
        [0.25, 0.4, 0.9],
        1e-3,
        "a timeline's, an instance's own, and the main script's in it",
    );
}

#[test]
fn a_damaged_or_endless_sound_is_refused_at_its_line() {
    let (good, folder) =
        (wav(8000, 1, 4.0, |_, _| 0.0), Folder::with_script("fx.emitter {}\nfx.audio('a.wav')"));
    let ogg = include_bytes!("../../scripts/pulse.ogg");
    let mut endless = good.clone();
    endless[4..8].copy_from_slice(&0x7000_0024_u32.to_le_bytes());
    endless[40..44].copy_from_slice(&0x7000_0000_u32.to_le_bytes());
    for (bytes, words) in [
        (Vec::new(), "fx.audio reads WAV, FLAC, MP3 and Ogg Vorbis"),
        (b"not a sound at all".repeat(99), "fx.audio reads WAV"),
        (good[..30].to_vec(), "cut short"),
        (good[..20_044].to_vec(), "of its 4.00 seconds"),
        (wav(8000, 1, 0.0, |_, _| 0.0), "holds no sound"),
        (wav(100, 1, 1.0, |_, _| 0.0), "from 4,000 to 384,000 Hz"),
        (endless, "longer than the limit of 60 minutes"),
        ([&ogg[..30_000], &ogg[60_000..]].concat(), "damaged"),
        (mp3(125, 50..58), "damaged after 1.37 seconds"),
    ] {
        folder.write("a.wav", bytes);
        let message = folder.run(&["sim", "main.lua", "--time", "0"]).failure(1);
        assert!(
            message.starts_with("error: main.lua:2: ")
                && message.contains(words)
                && message.contains("a.wav"),
            "{words}: {message}"
        );
    }
    folder.write("a.wav", wav(48_000, 2, 6.0, |_, _| 0.0));
    assert!(
        folder.run(&["sim", "main.lua", "--time", "0", "--max-data", "1"]).failure(1).contains("--max-data")
    );
    for (call, words) in [
        ("sound:band(200, 100)", "to a higher frequency"),
        ("sound:band(1)", "high_hz must be a number"),
        ("sound.level()", "before the colon"),
    ] {
        folder.write("main.lua", format!("local sound = fx.audio('a.wav')\nfx.emitter {{ rate = 99, init = function(p) p.size = {call} end }}"));
        let message = folder.run(&["sim", "main.lua", "--time", "1"]).failure(1);
        assert!(message.starts_with("error: main.lua:2: ") && message.contains(words), "{message}");
    }
}

#[test]
#[cfg(feature = "viewer")]
#[ignore = "needs a graphics driver and ffmpeg"]
fn in_an_mp4_a_click_and_its_flash_are_within_a_frame() {
    let folder = Folder::empty();
    folder
        .write("a.wav", wav(44_100, 1, 3.0, |time, _| if (1.71..1.712).contains(&time) { 0.9 } else { 0.0 }));
    let flash = "fx.object { mesh = mesh.cube(), scale = 9, lit = false, pixel = function() return 3 * sound:level() end }";
    for (prewarm, from, fps) in [(0.0, 0.0, 30.0), (0.5, 0.75, 24.0)] {
        folder.write(
            "main.lua",
            format!("local sound = fx.audio('a.wav') fx.scene {{ prewarm = {prewarm} }} {flash}"),
        );
        let flags = format!("render main.lua --time 2 --from {from} --fps {fps} --size 32x32 --out a.mp4");
        folder.run(&flags.split(' ').collect::<Vec<_>>()).success();
        ffmpeg(&folder, "-i a.mp4 -vf scale=1:1 -f rawvideo -pix_fmt gray light -ac 1 -ar 8000 -f u8 heard");
        let [(flash, seconds), (click, heard)] = [("light", fps), ("heard", 8000.0)].map(|(name, rate)| {
            let bytes = std::fs::read(folder.path(name)).unwrap();
            ((0..bytes.len()).max_by_key(|&at| bytes[at]).unwrap() as f64 / rate, bytes.len() as f64 / rate)
        });
        assert!((flash - click).abs() < 0.6 / fps, "the flash is at {flash}, and the click at {click}");
        assert!(
            (click - (1.711 - prewarm - from - 1.0 / fps)).abs() < 0.003 && (heard - seconds).abs() < 0.05,
            "{click}, {heard}"
        );
    }
}
