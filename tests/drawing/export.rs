//! `ennead render` writes each sort of file rightly, or says why not and leaves nothing behind.

use std::process::Command;

use image::{AnimationDecoder, GenericImageView};

use crate::common::{Folder, Outcome};
use crate::picture::{Picture, render_in, staged};

/// An orange disc that is at x = 8 t - 4.
pub const MOVER: &str = "one({ sprite = 'disc' }, { position = vec3(-4, 0, 0), velocity = vec3(8, 0, 0), size = 2, color = '#f80' })";

const BUSY: &str = r##"stage { bloom = 1 }
    fx.emitter { rate = 60, blend = "add", trail = { seconds = 0.3, width = 0.2 },
      init = { color = vec3(4, 1, 0.2), function(p) p.velocity = random.on_sphere() * 5 end } }
    fx.emitter { rate = 20, sprite = "smoke", init = { size = 3, function(p) p.velocity = random.on_sphere() * 4 end } }
    fx.object { mesh = mesh.sphere(), position = vec3(-3, -3, 0), scale = 3, color = "#48f", alpha = 0.5 }
    fx.object { mesh = mesh.cube(), position = vec3(3, -3, 0), scale = 2, color = "#222" }"##;

pub fn export(folder: &Folder, flags: &str) -> Outcome {
    folder.run(&["render", "main.lua"].into_iter().chain(flags.split(' ')).collect::<Vec<_>>())
}

#[test]
fn wrong_usage_is_refused_before_anything_runs() {
    let folder = staged("error('this script never runs')");
    let cases = [
        ("--out a.bmp", "writes .png, .exr, .gif or .mp4"),
        ("--out a.png --size 100000x100000", "from 1 to 8192"),
        ("--out a.png --size 0x10", "from 1 to 8192"),
        ("--out a.png --size 640", "joined by an x"),
        ("--out a.png --size 8192x8192", "at most"),
        ("--out a.png --fps 10", "more than one picture"),
        ("--out a.png --sheet 64x64 --size 512x512", "past the limit of 16384"),
        ("--out a.gif --sheet 2x2", "one .png"),
        ("--out a.gif --from 1", "later than --from"),
        ("--out a.gif --from 0.2 --fps 0.5", "no frame falls"),
        ("--out a.gif --fps 0", "from 0.01"),
        ("--out a.gif --fps 60", "at most 50"),
        ("--out a.mp4 --transparent", "needs PNG"),
        ("--out a.mp4 --size 101x100", "even width"),
        ("--out a.exr --sheet 2x2", "one .png"),
        ("--out a.png --alpha linear", "--transparent"),
        ("--out a.exr --transparent --alpha srgb", "needs PNG"),
        ("--out a.png --shutter 1.5", "from 0 to 1"),
        ("--out a.gif --loop --from 0.5", "cannot be used with"),
        ("--out a.gif --loop --fps 12.5", "whole number of frames"),
    ];
    for (flags, words) in cases {
        let message = export(&folder, &format!("--time 1 {flags}")).failure(2);
        assert!(message.contains(words), "{flags}: {message}");
    }
    assert_eq!(folder.names(), ["main.lua"]);
}

#[test]
fn a_missing_folder_or_ffmpeg_is_named() {
    let folder = staged(MOVER);
    for name in ["a.png", "a.gif", "a.mp4", "%d.png"] {
        assert!(
            export(&folder, &format!("--time 1 --out gone/{name}")).failure(1).contains("no folder gone")
        );
    }
    let mut command = folder.command(&["render", "main.lua", "--time", "1", "--out", "a.mp4"]);
    assert!(Outcome::of(command.env("PATH", folder.root())).failure(1).contains("needs ffmpeg"));
    assert_eq!(folder.names(), ["main.lua"]);
}

#[test]
#[cfg(unix)]
fn an_ffmpeg_without_h264_is_refused_before_the_run() {
    let folder = staged(MOVER);
    let fake = folder.write("bin/ffmpeg", "#!/bin/sh\necho ' V.S... mpeg4  MPEG-4 part 2'");
    std::fs::set_permissions(fake, std::os::unix::fs::PermissionsExt::from_mode(0o755)).unwrap();
    let mut command = folder.command(&["render", "main.lua", "--time", "1e6", "--out", "a.mp4"]);
    assert!(Outcome::of(command.env("PATH", folder.path("bin"))).failure(1).contains("libx264"));
    assert_eq!(folder.names(), ["bin", "main.lua"]);
}

#[test]
#[cfg(target_os = "linux")]
fn with_no_driver_one_sentence_says_so() {
    let folder = staged(MOVER);
    let mut command = folder.command(&["render", "main.lua", "--time", "1", "--out", "a.png"]);
    command
        .env("VK_ICD_FILENAMES", folder.path("none.json"))
        .env("VK_DRIVER_FILES", folder.path("none.json"));
    let message = Outcome::of(&mut command).failure(1);
    assert!(
        message.contains("no graphics driver") && message.contains("sim") && message.lines().count() == 1,
        "{message}"
    );
    assert_eq!(folder.names(), ["main.lua"]);
}

#[test]
#[ignore = "needs a graphics driver"]
fn a_range_of_frames_equals_those_of_a_whole_run() {
    let folder = staged(BUSY);
    let whole = export(&folder, "--time 0.5 --fps 24 --size 96x64 --out whole_%04d.png").success();
    assert_eq!(whole.stdout + &whole.stderr, "", "there is no progress bar without a terminal");
    export(&folder, "--from 0.3 --time 0.5 --fps 24 --size 96x64 --threads 1 --out part_%04d.png").success();
    assert_eq!(folder.names().len(), 1 + 12 + 5);
    let frame = |name: &str, number: u32| Picture::open(&folder, &format!("{name}_{number:04}.png"));
    for number in 8..=12 {
        assert!(
            frame("whole", number) == frame("part", number)
                && frame("whole", number) != frame("whole", number - 1)
        );
    }
    assert!(render_in(&folder, &["--time", "0.375", "--size", "96x64"]) == frame("whole", 9));
}

#[test]
#[ignore = "needs a graphics driver"]
fn a_sheet_is_filled_row_by_row_with_cells_of_the_given_size() {
    let sheet =
        render_in(&staged(MOVER), &["--from", "0.2", "--time", "0.8", "--sheet", "3x2", "--size", "50x50"]);
    assert_eq!(sheet.0.dimensions(), (150, 100));
    for cell in 0..6 {
        let x = Picture(sheet.0.view(cell % 3 * 50, cell / 3 * 50, 50, 50).to_image()).centroid().x;
        assert!(
            (x - (8.0 * (0.3 + 0.1 * f64::from(cell)) - 4.0)).abs() < 0.03,
            "cell {cell} has the disc at {x}"
        );
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn a_transparent_picture_over_black_is_the_direct_render() {
    let folder = staged(BUSY);
    let direct = render_in(&folder, &["--time", "0.8"]);
    let mut clear = render_in(&folder, &["--time", "0.8", "--transparent"]);
    assert_eq!(clear.bytes(3.0, -3.0)[3], 255, "a dark solid is opaque");
    assert!(clear.0.pixels().filter(|pixel| pixel[3] < 128).count() > 3000);
    for pixel in clear.0.pixels_mut() {
        let over_black =
            |channel: usize| (f64::from(pixel[channel]) * f64::from(pixel[3]) / 255.0).round() as u8;
        pixel.0 = [over_black(0), over_black(1), over_black(2), 255];
    }
    assert!(clear.distance(&direct) <= 1);
}

#[test]
#[ignore = "needs a graphics driver"]
fn a_transparent_picture_over_white_has_no_dark_fringe() {
    let folder = staged(
        "stage { background = '#345', bloom = 1 }
        one({ blend = 'add' }, { position = vec3(-3, 2, 0), size = 4, color = vec3(5, 5, 5) })
        one({ sprite = 'smoke' }, { position = vec3(3, 2, 0), size = 4 })
        one({ mesh = mesh.polygon(5), lit = false }, { position = vec3(0, -2, 0), size = 4 })",
    );
    let picture = render_in(&folder, &["--transparent"]);
    assert!(picture.0.pixels().filter(|pixel| (1..255).contains(&pixel[3])).count() > 1000);
    for pixel in picture.0.pixels() {
        let darkening = u32::from(255 - pixel[0].min(pixel[1]).min(pixel[2])) * u32::from(pixel[3]) / 255;
        assert!(darkening <= 1, "{pixel:?}");
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn a_gif_has_each_frame_and_lasts_the_time_asked_for() {
    let folder = staged(MOVER);
    export(&folder, "--from 0.2 --time 0.8 --size 100x100 --out A.GIF").success();
    let bytes = std::io::Cursor::new(std::fs::read(folder.path("A.GIF")).unwrap());
    let frames = image::codecs::gif::GifDecoder::new(bytes).unwrap().into_frames().collect_frames().unwrap();
    let length: std::time::Duration =
        frames.iter().map(|frame| std::time::Duration::from(frame.delay())).sum();
    assert_eq!((frames.len(), length.as_millis()), (18, 600));
    assert!(Picture(frames[17].buffer().clone()).distance(&render_in(&folder, &["--time", "0.8"])) <= 8);
}

#[test]
#[ignore = "needs a graphics driver and ffmpeg"]
fn an_mp4_has_each_frame_in_its_colours() {
    let folder = staged(MOVER);
    export(&folder, "--time 0.5 --fps 20 --size 100x100 --out a:b.mp4").success();
    let decode = ["-loglevel", "error", "-i", "file:a:b.mp4", "%d.png"];
    Outcome::of(Command::new("ffmpeg").args(decode).current_dir(folder.root())).success();
    assert_eq!(folder.names().len(), 2 + 10);
    let probe = "-loglevel error -of csv -show_entries \
        stream=codec_name,color_space,color_transfer,color_primaries file:a:b.mp4";
    let tags =
        Outcome::of(Command::new("ffprobe").args(probe.split(' ')).current_dir(folder.root())).success();
    assert_eq!(tags.stdout.trim(), "stream,h264,bt709,iec61966-2-1,bt709");
    let last = Picture::open(&folder, "10.png");
    assert!(last.centroid().length() < 0.1);
    assert!(
        last.bytes(0.0, 0.0).iter().zip([255, 136, 0]).all(|(a, b)| a.abs_diff(b) <= 5),
        "{:?}",
        last.bytes(0.0, 0.0)
    );
}

#[test]
#[ignore = "needs a graphics driver and ffmpeg"]
fn a_script_that_fails_midway_leaves_the_old_file() {
    for (name, flags) in [("a.png", ""), ("a.png", " --sheet 4x4"), ("a.gif", ""), ("a.mp4", "")] {
        let folder = staged(&format!("{MOVER} fx.run(function() fx.wait(0.5) error('midway') end)"));
        folder.write(name, "old");
        assert!(
            export(&folder, &format!("--time 1 --size 32x32 --out {name}{flags}"))
                .failure(1)
                .contains("midway")
        );
        assert_eq!((folder.read(name), folder.names()), ("old".into(), vec![name.into(), "main.lua".into()]));
    }
}

#[test]
#[cfg(unix)]
#[ignore = "needs a graphics driver and ffmpeg"]
fn an_interrupted_export_leaves_the_old_file() {
    use std::io::{BufRead, BufReader};

    for name in ["a.gif", "a.mp4"] {
        let folder = staged(&format!("{MOVER} fx.run(function() fx.wait(2) print('under way') end)"));
        folder.write(name, "old");
        let mut command =
            folder.command(&["render", "main.lua", "--time", "9999", "--size", "64x64", "--out", name]);
        let mut child = command.stderr(std::process::Stdio::piped()).spawn().unwrap();
        assert_eq!(
            BufReader::new(child.stderr.take().unwrap()).lines().next().unwrap().unwrap(),
            "under way"
        );
        Outcome::of(Command::new("kill").args(["-INT", &child.id().to_string()])).success();
        assert_eq!(child.wait().unwrap().code(), Some(130));
        assert_eq!((folder.read(name), folder.names()), ("old".into(), vec![name.into(), "main.lua".into()]));
    }
}
