//! Shows, and the sound of the viewer.

use std::net::UdpSocket;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use crate::common::running::{Running, eventually};
use crate::common::{Folder, Outcome};
use crate::harness::*;

#[test]
#[ignore = "needs a display"]
fn a_show_has_no_panels_keeps_its_camera_and_takes_osc() {
    let script = format!("local params = fx.params {{ tint = '#f00' }} {}", disc("params.tint"));
    let mut viewer = Viewer::open(&script, &["--show", "--size", "640x360", "--osc", "0"]);
    let (address, centre) = (viewer.running.message("OSC").replace("listening for OSC on ", ""), (320, 180));
    viewer.sees(centre, [255, 0, 0]);
    viewer.drag(3, (400, 100), (600, 300));
    viewer.press("F5 F1 Escape");
    UdpSocket::bind("127.0.0.1:0").unwrap().send_to(b"/tint\0\0\0,r\0\0\0\0\xff\xff", address).unwrap();
    viewer.sees(centre, [0, 0, 255]);
    assert_eq!(
        (viewer.picture().dimensions(), viewer.picture().get_pixel(SIDEBAR.0, SIDEBAR.1).0),
        ((640, 360), WHITE)
    );
    viewer.press("ctrl+q");
    assert_eq!(viewer.running.status(), Some(0));
}

#[test]
#[ignore = "needs a display"]
fn a_show_logs_each_error_and_waits_longer_each_time() {
    let viewer = Viewer::open(&disc("error('oops')"), &["--show"]);
    for wait in [1, 2] {
        assert!(viewer.running.message("error: ").contains("main.lua:2: oops"));
        assert!(viewer.running.message("failed").ends_with(&format!("starts again in {wait} s")));
    }
    viewer.folder.write("main.lua", disc("'#00f'"));
    viewer.sees(CENTRE, [0, 0, 255]);
}

/// Its sound's samples tell the time: each is a hundredth of it.
fn with_sound() -> Folder {
    let folder = Folder::with_script(&format!("fx.audio('a.wav') {}", disc("'#f00'")));
    let make = "-loglevel error -f lavfi -i aevalsrc=t/100:s=48000:d=100 a.wav";
    Outcome::of(Command::new("ffmpeg").args(make.split(' ')).current_dir(folder.root())).success();
    folder
}

#[test]
#[ignore = "needs a display"]
fn with_no_sound_device_it_runs_with_a_note() {
    let nowhere = [("PULSE_SERVER", "unix:/nowhere"), ("ALSA_CONFIG_PATH", "/dev/null")];
    let viewer = Viewer::open_in(with_sound(), &[], &nowhere);
    assert!(viewer.running.message("sound").contains("runs silently"));
    viewer.sees(CENTRE, [255, 0, 0]);
}

/// One of the test's own, with its address.
fn sound_server(folder: &Folder) -> (Running, String) {
    let socket = folder.path("socket");
    let _ = std::fs::remove_file(&socket);
    let protocol = format!("module-native-protocol-unix auth-anonymous=1 socket={}", socket.display());
    let mut server = Command::new("pulseaudio");
    server.args([
        "-n",
        "--exit-idle-time=-1",
        "--use-pid-file=no",
        "-L",
        "module-null-sink rate=48000",
        "-L",
        &protocol,
    ]);
    let server = Running::start(
        server.env("HOME", folder.root()).env("XDG_RUNTIME_DIR", folder.root()).stdin(Stdio::null()),
    );
    eventually("the sound server", || socket.exists().then_some(()));
    (server, format!("unix:{}", socket.display()))
}

#[test]
#[ignore = "needs a display and PulseAudio"]
fn the_sound_comes_back_after_its_server_has_restarted() {
    let home = Folder::with_script("");
    let (server, address) = sound_server(&home);
    let _viewer = Viewer::open_in(with_sound(), &[], &[("PULSE_SERVER", &address)]);
    let is_playing = || {
        let mut list = Command::new("pactl");
        list.args(["-s", &address, "list", "short", "sink-inputs"]).env("HOME", home.root());
        std::thread::sleep(Duration::from_millis(200));
        (!Outcome::of(&mut list).stdout.is_empty()).then_some(())
    };
    eventually("the sound", is_playing);
    drop(server);
    let _server = sound_server(&home);
    eventually("the sound again", is_playing);
}

#[test]
#[ignore = "needs a display and PulseAudio"]
fn the_sound_follows_a_pause_and_a_seek() {
    let folder = with_sound();
    let (heard, (_server, address)) = (folder.path("heard"), sound_server(&folder));
    let record = format!(
        "exec parec -s {address} -d null.monitor --format=float32le --channels=1 --rate=48000 --latency-msec=20 >heard"
    );
    let _recorder = Running::start(
        Command::new("sh").args(["-c", &record]).env("HOME", folder.root()).current_dir(folder.root()),
    );
    let viewer = Viewer::open_in(folder, &[], &[("PULSE_SERVER", &address)]);
    let time_heard = || {
        let bytes = std::fs::read(&heard).unwrap_or_default();
        bytes.as_chunks().0.last().map_or(0.0, |sample| 100.0 * f32::from_le_bytes(*sample))
    };
    eventually("the sound", || (time_heard() > 1.0).then_some(()));
    viewer.press("F5");
    eventually("silence", || (time_heard() == 0.0).then_some(()));
    // The track is as long as the sound, and about 780 pixels.
    viewer.click((TRACK_START.0 + 390, TRACK_START.1));
    assert_eq!(time_heard(), 0.0);
    let resumed = Instant::now();
    viewer.press("F5");
    eventually("the sound again", || (time_heard() > 0.0).then_some(()));
    std::thread::sleep(Duration::from_millis(200));
    let time = eventually("the sound again", || Some(time_heard()).filter(|time| *time > 0.0));
    assert!((49.0..51.0 + resumed.elapsed().as_secs_f32()).contains(&time), "{time}");
}
