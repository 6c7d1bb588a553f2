//! Exported files hold the state, can be read by others' readers, and are never half written.

use std::collections::HashMap;

use ply_rs_bw::parser::Parser;
use ply_rs_bw::ply::{DefaultElement, Property};

use crate::STEADY;
use crate::common::{Folder, Json, number, particles};

const TWO_EMITTERS: &str = "
    fx.emitter { name = 'a', rate = 20, attributes = { heat = 0, armed = true },
      kinds = { fx.kind { name = 'one' }, fx.kind { name = 'two' } },
      init = { lifetime = 5, heat = { 0, 9 }, color = '#ff8800', velocity = { vec3(-1, -1, -1), vec3(1, 1, 1) } } }
    fx.emitter { name = 'b', space = 'local', position = vec3(10, 0, 0), scale = 2, attributes = { x = 7 } }
      :emit(1, { lifetime = 5, position = vec3(0, 1, 0) })";

fn export(folder: &Folder, name: &str) {
    assert_eq!(folder.run(&["sim", "main.lua", "--time", "1", "--out", name]).success().stdout, "");
}

fn state(folder: &Folder) -> Json {
    folder.run(&["sim", "main.lua", "--time", "1"]).json()
}

fn read_csv(folder: &Folder) -> Vec<HashMap<String, String>> {
    export(folder, "state.csv");
    csv::Reader::from_path(folder.path("state.csv")).unwrap().deserialize().map(Result::unwrap).collect()
}

fn read_ply(folder: &Folder) -> Vec<DefaultElement> {
    export(folder, "state.PLY");
    let mut file = std::fs::File::open(folder.path("state.PLY")).unwrap();
    Parser::<DefaultElement>::new().read_ply(&mut file).unwrap().payload["vertex"].clone()
}

/// A particle's numeric attributes under their column names.
fn flattened(particle: &Json) -> Vec<(String, f32)> {
    let mut columns = Vec::new();
    for (name, value) in particle.as_object().unwrap() {
        let letters = if name == "color" { "rgb" } else { "xyzw" };
        let components = value.as_array().into_iter().flatten().zip(letters.chars());
        columns.extend(components.map(|(value, letter)| (format!("{name}_{letter}"), number(value) as f32)));
        columns.extend(value.as_f64().filter(|_| value.is_f64()).map(|value| (name.clone(), value as f32)));
    }
    columns
}

#[test]
fn a_json_file_is_what_would_be_printed() {
    let folder = Folder::with_script(TWO_EMITTERS);
    export(&folder, "state.json");
    assert_eq!(serde_json::from_str::<Json>(&folder.read("state.json")).unwrap(), state(&folder));
    assert_eq!(folder.names(), ["main.lua", "state.json"]);
}

#[test]
fn csv_holds_every_attribute() {
    let folder = Folder::with_script(TWO_EMITTERS);
    let (rows, state) = (read_csv(&folder), state(&folder));
    assert_eq!(rows.len(), 21);
    for (row, particle) in rows.iter().zip(particles(&state, "a")) {
        assert_eq!([&row["emitter"], &row["armed"], &row["x"]], ["a", "true", ""]);
        assert!(particle["kind"] == row["kind"] && particle["id"] == row["id"].parse::<u64>().unwrap());
        for (column, value) in flattened(particle) {
            assert_eq!(row[&column].parse(), Ok(value), "{column}");
        }
    }
    assert_eq!([&rows[20]["heat"], &rows[20]["x"]], ["", "7.0"]);
}

#[test]
fn ply_holds_every_attribute() {
    let folder = Folder::with_script(TWO_EMITTERS);
    let (points, state) = (read_ply(&folder), state(&folder));
    assert_eq!(points.len(), 21);
    for (point, particle) in points.iter().zip(particles(&state, "a")) {
        assert_eq!(point["id"], Property::Double(number(&particle["id"])));
        assert_eq!(point["kind"], Property::UInt((particle["kind"] == "two").into()));
        assert_eq!(
            ["red", "green", "blue"].map(|name| point[name].clone()),
            [0xff, 0x88, 0].map(Property::UChar)
        );
        assert_eq!((&point["x"], &point["armed"]), (&point["position_x"], &Property::Float(1.0)));
        for (column, value) in flattened(particle) {
            assert_eq!(point[&column], Property::Float(value), "{column}");
        }
    }
    // A local particle is placed in the world, and its own `x` makes way for the standard one.
    assert_eq!(["x", "y", "x_"].map(|name| points[20][name].clone()), [10.0, 2.0, 7.0].map(Property::Float));
}

#[test]
fn awkward_names_stay_text_in_every_format() {
    let name = "=1+1, \"불\"\nend_header\n\\";
    let folder = Folder::with_script(
        r#"fx.emitter { name = '=1+1, "불"\nend_header\n\\', kinds = { fx.kind { name = '@sum' } } }:emit(1, { lifetime = 5 })"#,
    );
    assert_eq!(particles(&state(&folder), name)[0]["kind"], "@sum");
    let rows = read_csv(&folder);
    assert_eq!([&rows[0]["emitter"], &rows[0]["kind"]], [&format!("'{name}"), "'@sum"]);
    assert_eq!(read_ply(&folder)[0]["lifetime"], Property::Float(5.0));
}

#[test]
fn every_writes_numbered_files() {
    let folder = Folder::with_script(STEADY);
    folder.run(&["sim", "main.lua", "--time", "1", "--every", "0.5", "--out", "s_%03d.csv"]).success();
    assert_eq!(folder.names(), ["main.lua", "s_001.csv", "s_002.csv"]);
    assert_eq!(["s_001.csv", "s_002.csv"].map(|name| folder.read(name).lines().count()), [1 + 5, 1 + 10]);
}

#[test]
fn a_failed_run_leaves_the_old_file() {
    let folder = Folder::with_script("fx.emitter { rate = 2, init = function() error('late') end }");
    folder.write("state.ply", "good");
    folder.run(&["sim", "main.lua", "--time", "1", "--out", "state.ply"]).failure(1);
    assert_eq!((folder.read("state.ply"), folder.names().len()), ("good".into(), 2));
}

#[test]
fn a_place_that_cannot_be_written_is_found_before_the_run() {
    let folder = Folder::with_script(STEADY);
    folder.write("taken.csv/inside", "");
    let locked = folder.write("locked.csv", "old");
    let mut permissions = locked.metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(&locked, permissions).unwrap();
    let cases = [
        ("gone/state.csv", "no folder gone"),
        ("taken.csv", "not a regular file"),
        ("locked.csv", "read-only"),
    ];
    for (out, cause) in cases {
        let message = folder.run(&["sim", "main.lua", "--time", "1e9", "--out", out]).failure(1);
        assert!(message.contains(cause), "{message}");
    }
    assert_eq!(folder.read("locked.csv"), "old");
}

/// As a player on Windows holds a file: others may read it, but not replace it.
#[test]
#[cfg(windows)]
fn an_export_is_kept_when_another_program_holds_its_destination() {
    use std::os::windows::fs::OpenOptionsExt;
    const FILE_SHARE_READ: u32 = 1;

    let folder = Folder::with_script(STEADY);
    let path = folder.write("state.json", "old");
    let _held = std::fs::File::options().read(true).share_mode(FILE_SHARE_READ).open(path).unwrap();
    let message = folder.run(&["sim", "main.lua", "--time", "1", "--out", "state.json"]).failure(1);
    let kept = message.split_once("kept as ").unwrap().1.trim();
    assert_eq!(serde_json::from_str::<Json>(&folder.read(kept)).unwrap(), state(&folder));
    assert_eq!(folder.read("state.json"), "old");
}

#[test]
#[cfg(unix)]
fn an_interrupted_export_leaves_only_whole_files() {
    use crate::common::running::{Running, eventually};

    let folder = Folder::with_script("fx.emitter {}:emit(1e5, { lifetime = math.huge })");
    let args = ["sim", "main.lua", "--time", "1e6", "--every", "0.01", "--out", "s_%d.csv"];
    let mut running = Running::start(&mut folder.command(&args));
    let is_writing = || folder.path("s_1.csv").exists() && folder.names()[0].starts_with('.');
    eventually("the second file to begin", || is_writing().then_some(()));
    running.signal("INT");
    assert_eq!(running.status(), Some(130));
    for name in folder.names().iter().filter(|name| *name != "main.lua") {
        assert!(name.starts_with("s_") && folder.read(name).lines().count() == 100_001, "{name}");
    }
}

#[test]
#[cfg(unix)]
fn an_export_under_nohup_outlives_a_hangup() {
    use crate::common::running::{Running, eventually};

    let folder = Folder::with_script(STEADY);
    let mut command = std::process::Command::new("nohup");
    command.arg(crate::common::binary()).current_dir(folder.root());
    let mut running = Running::start(
        command.args("sim main.lua --watch --time 1.5 --every 0.1 --out s_%d.json".split(' ')),
    );
    eventually("the first file", || folder.path("s_1.json").exists().then_some(()));
    running.signal("HUP");
    assert_eq!((running.status(), folder.path("s_15.json").exists()), (Some(0), true));
}

#[test]
#[cfg(unix)]
fn writing_through_a_link_to_nothing_makes_its_target() {
    let folder = Folder::with_script(STEADY);
    std::os::unix::fs::symlink("real.json", folder.path("link.json")).unwrap();
    export(&folder, "link.json");
    assert!(folder.path("link.json").is_symlink() && folder.read("real.json").starts_with(r#"{"time":1.0"#));
}

#[test]
#[cfg(unix)]
fn writing_through_a_link_keeps_the_link_and_the_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = Folder::with_script(STEADY);
    let real = folder.write("real.json", "old");
    std::fs::set_permissions(&real, PermissionsExt::from_mode(0o640)).unwrap();
    symlink("real.json", folder.path("link.json")).unwrap();
    export(&folder, "link.json");
    assert!(folder.path("link.json").is_symlink() && folder.read("real.json").starts_with(r#"{"time":1.0"#));
    assert_eq!(real.metadata().unwrap().permissions().mode() & 0o777, 0o640);
}
