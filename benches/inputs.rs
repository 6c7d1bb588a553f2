//! Time and memory at a usual size of each input, and at ten times that. It needs GNU `time`, `ffmpeg` and a driver.
//!
//!     cargo bench --bench inputs    # or name the start of some: -- CSV links

#[path = "../tests/common/mod.rs"]
mod common;

use std::net::UdpSocket;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use common::{Folder, Outcome};

const LOAD: &str = "sim main.lua --summary --time 0";
const TEN_STEPS: &str = "sim main.lua --summary --hz 100 --time 0.1";
const PICTURE: &str = "render main.lua --time 0.02 --size 320x180 --out picture.png";
const LISTEN: &str = "sim main.lua --summary --watch --time 5 --osc";
const RUNS: usize = 3;
const LISTENING: Duration = Duration::from_secs(5);

/// Its name, its usual size, its command, and what writes its files and gives its script.
type Case = (&'static str, usize, &'static str, fn(&Folder, usize) -> String);

const CASES: [Case; 18] = [
    ("nothing", 0, TEN_STEPS, |_, _| String::new()),
    ("CSV rows", 100_000, LOAD, |folder, rows| {
        let lines = joined(rows, "\n", |row| format!("{row},{}.25,-{}.5", row % 977, row % 331));
        read(folder, "a.csv", format!("x,y,z\n{lines}"))
    }),
    ("JSON records", 100_000, LOAD, |folder, rows| {
        let records = joined(rows, ",", |row| format!(r#"{{"x":{row},"y":{}.25,"z":-1.5}}"#, row % 977));
        read(folder, "a.json", format!("[{records}]"))
    }),
    ("PLY points", 100_000, LOAD, |folder, rows| {
        let fields = "property float x\nproperty float y\nproperty float z";
        let header =
            format!("ply\nformat binary_little_endian 1.0\nelement vertex {rows}\n{fields}\nend_header\n");
        let numbers = (0..3 * rows).flat_map(|at| (at as f32).to_le_bytes());
        read(folder, "a.ply", Vec::from_iter(header.bytes().chain(numbers)))
    }),
    ("WAV minutes", 3, LOAD, |folder, minutes| sound(folder, "a.wav", minutes)),
    ("MP3 minutes", 3, LOAD, |folder, minutes| sound(folder, "a.mp3", minutes)),
    ("texts of six lines", 100, LOAD, |_, texts| {
        format!("for i = 1, {texts} do fx.text(string.rep(`line {{i}}\\n`, 5) .. 'end') end")
    }),
    ("OSC messages a second", 1000, LISTEN, |_, _| "fx.params { a = 0 }".into()),
    ("birds of a flock", 20_000, TEN_STEPS, |_, count| cloud(count, "process = force.flock { radius = 1 }")),
    ("nearest among", 20_000, TEN_STEPS, |_, count| {
        cloud(
            count,
            "process = function(p) local _, offset = p:nearest() p.velocity = offset or vector.zero end",
        )
    }),
    ("grids of 512 by 512", 25, TEN_STEPS, |_, grids| {
        format!(
            "for _ = 1, {grids} do fx.grid {{ cells = {{ 512, 512 }}, value = 1, decay = 1, diffusion = 0.01 }} end"
        )
    }),
    ("instances played", 1900, TEN_STEPS, |_, instances| {
        format!(
            "local pop = fx.effect(function() fx.emitter {{ rate = 100 }} end)
            fx.run(function() for _ = 1, {instances} do pop:play() end end)"
        )
    }),
    ("nothing drawn", 0, PICTURE, |_, _| String::new()),
    ("points of a ribbon", 100_000, PICTURE, |_, count| {
        cloud(
            count,
            "ribbon = true, process = function(p) p.position = vec3(p.id / 1e5, math.sin(p.id / 1e3), 0) end",
        )
    }),
    ("links among", 10_000, PICTURE, |_, count| cloud(count, "links = { within = 0.7, width = 0.01 }")),
    ("lights", 25, PICTURE, |_, count| cloud(count, "light = { radius = 5 }") + " fx.object { scale = 5 }"),
    ("lines of a pixel", 100, PICTURE, |_, lines| shaded(lines, 0)),
    ("shaders", 5, PICTURE, |_, shaders| joined(shaders, "\n", |shader| shaded(1, shader))),
];

fn joined(count: usize, between: &str, item: impl Fn(usize) -> String) -> String {
    Vec::from_iter((0..count).map(item)).join(between)
}

fn read(folder: &Folder, name: &str, contents: impl AsRef<[u8]>) -> String {
    folder.write(name, contents);
    format!("rows = fx.data('{name}')")
}

fn sound(folder: &Folder, name: &str, minutes: usize) -> String {
    let source = format!("sine=440:duration={}", 60 * minutes);
    let mut ffmpeg = Command::new("ffmpeg");
    ffmpeg.args(["-v", "error", "-f", "lavfi", "-i", &source, "-ac", "2", "-compression_level", "9"]);
    Outcome::of(ffmpeg.arg(folder.path(name))).success();
    format!("fx.audio('{name}')")
}

/// Seven to each unit of volume, however many they are.
fn cloud(count: usize, fields: &str) -> String {
    let side = (count as f64 / 7.0).cbrt();
    format!(
        "fx.emitter {{ init = {{ size = 0.01, shape.box {{ size = {side} }} }}, {fields} }}:emit({count})"
    )
}

fn shaded(lines: usize, variant: usize) -> String {
    let body = joined(lines, "\n", |line| format!("x = math.sin(x * {line}.5 + {variant}) + f.uv.y"));
    format!("fx.emitter {{ pixel = function(p, f) local x = f.uv.x {body} return x end }}:emit(1)")
}

/// CPU seconds and peak megabytes, of the quickest run.
fn measure(&(_, _, command, prepare): &Case, size: usize) -> (f64, f64) {
    let folder = Folder::empty();
    folder.write("main.lua", prepare(&folder, size) + "\nfx.emitter {}");
    (0..RUNS).map(|_| run(&folder, command, size)).min_by(|a, b| a.0.total_cmp(&b.0)).unwrap()
}

fn run(folder: &Folder, command: &str, size: usize) -> (f64, f64) {
    let free = UdpSocket::bind("127.0.0.1:0").unwrap().local_addr().unwrap();
    let mut timed = Command::new("time");
    timed.args(["--output=cost", "--format=%U %S %M"]).arg(common::binary()).args(command.split(' '));
    timed.args((command == LISTEN).then(|| free.to_string())).args(["--threads=1", "--max-seconds=100"]);
    timed.env("MESA_SHADER_CACHE_DISABLE", "true").current_dir(folder.root()).stdout(Stdio::null());
    let mut child = timed.spawn().expect("GNU time runs");
    if command == LISTEN {
        let (sender, started) = (UdpSocket::bind("127.0.0.1:0").unwrap(), Instant::now());
        let due = (0..).map(|sent| Duration::from_secs(sent) / size as u32);
        for (due, value) in due.take_while(|&due| due < LISTENING).zip(0u32..) {
            std::thread::sleep(due.saturating_sub(started.elapsed()));
            sender.send_to(&[b"/a\0\0,i\0\0", &value.to_be_bytes()[..]].concat(), free).unwrap();
        }
    }
    assert!(child.wait().unwrap().success());
    let cost =
        Vec::from_iter(folder.read("cost").split_whitespace().map(|word| word.parse::<f64>().unwrap()));
    (cost[0] + cost[1], cost[2] * 1024.0 / 1e6)
}

fn main() {
    let named = Vec::from_iter(std::env::args().skip(1).filter(|word| word != "--bench"));
    for case @ (name, usual, ..) in &CASES {
        if named.is_empty() || named.iter().any(|start| name.starts_with(start)) {
            let costs = [*usual, 10 * usual].map(|size| measure(case, size));
            let [once, ten_times] = costs.map(|(seconds, peak)| format!("{seconds:6.2} s {peak:5.0} MB"));
            println!("{name:22} {usual:7} {once}    ten times: {ten_times}");
        }
    }
}
