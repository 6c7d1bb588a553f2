//! A running effect takes every save, however the editor makes it, and loses no particle.

use std::fs;
use std::io::Write;
use std::time::Duration;

use crate::common::running::Running;
use crate::common::{Folder, Json, number};
use crate::{STEADY, uninterruptible};

/// Gives every particle the `size` of this Lua expression.
fn sized(size: impl std::fmt::Display) -> String {
    format!(
        "local size = {size}
        fx.emitter {{ name = 'e', rate = 20, init = {{ lifetime = math.huge }}, process = function(p) p.size = size end }}"
    )
}

struct Watched {
    running: Running,
    folder: Folder,
}

impl Watched {
    fn start(folder: Folder, script: &str, flags: &[&str]) -> Self {
        let args = [&["sim", script, "--watch", "--every", "0.05"], flags].concat();
        Self { running: Running::start(&mut folder.command(&args)), folder }
    }

    /// A script of size 1, seen running.
    fn plain(flags: &[&str]) -> Self {
        let watched = Self::start(Folder::with_script(&sized(1)), "main.lua", flags);
        watched.sees_size(1.0);
        watched
    }

    /// Waits for the size, checking on the way that every particle ever born is still there.
    #[track_caller]
    fn sees_size(&self, size: f64) -> Json {
        self.running.state(|state| {
            let emitter = &state["emitters"][0];
            assert_eq!(number(&emitter["alive"]), (number(&state["time"]) * 20.0).round(), "{state}");
            emitter["particles"][0]["size"] == size
        })
    }

    #[track_caller]
    fn saw_no_error(&self) {
        let errors: Vec<_> = self.running.stderr.try_iter().filter(|line| line.contains("error")).collect();
        assert!(errors.is_empty(), "{errors:?}");
    }
}

/// Long enough for a hasty watcher to read the file in the middle of a save.
fn dawdle() {
    std::thread::sleep(Duration::from_millis(60));
}

#[test]
fn write_and_rename_twice() {
    let watched = Watched::plain(&[]);
    for size in [2, 3] {
        fs::rename(watched.folder.write(".main.lua.swp", sized(size)), watched.folder.path("main.lua"))
            .unwrap();
        watched.sees_size(size.into());
    }
    watched.saw_no_error();
}

#[test]
fn truncate_then_write() {
    let watched = Watched::plain(&[]);
    let mut file = fs::File::create(watched.folder.path("main.lua")).unwrap();
    dawdle();
    file.write_all(sized(2).as_bytes()).unwrap();
    drop(file);
    watched.sees_size(2.0);
    watched.saw_no_error();
}

#[test]
#[cfg(target_os = "linux")]
fn a_half_written_script_is_not_run_even_if_it_parses() {
    let watched = Watched::plain(&[]);
    let mut file = fs::File::create(watched.folder.path("main.lua")).unwrap();
    file.write_all(b"fx.object { mesh = mesh.cube() }\n").unwrap();
    dawdle();
    file.write_all(sized(2).as_bytes()).unwrap();
    drop(file);
    watched.sees_size(2.0);
}

#[test]
fn delete_or_move_away_then_create() {
    let watched = Watched::plain(&[]);
    fs::remove_file(watched.folder.path("main.lua")).unwrap();
    dawdle();
    watched.folder.write("main.lua", sized(2));
    watched.sees_size(2.0);
    fs::rename(watched.folder.path("main.lua"), watched.folder.path("main.lua~")).unwrap();
    dawdle();
    watched.folder.write("main.lua", sized(3));
    watched.sees_size(3.0);
    watched.saw_no_error();
}

#[test]
fn a_script_that_stays_deleted_is_reported_and_runs_on() {
    let watched = Watched::plain(&[]);
    fs::remove_file(watched.folder.path("main.lua")).unwrap();
    watched.running.message("cannot read main.lua");
    watched.folder.write("main.lua", sized(2));
    watched.sees_size(2.0);
}

#[test]
fn the_last_of_many_quick_saves_wins() {
    let watched = Watched::plain(&[]);
    for size in 2..=40 {
        watched.folder.write("main.lua", sized(size));
        std::thread::sleep(Duration::from_millis(size % 20));
    }
    watched.sees_size(40.0);
}

#[test]
fn required_files_are_watched_even_before_their_folder_exists() {
    let watched = Watched::plain(&[]);
    watched.folder.write("main.lua", sized("require('lib.deep.size')"));
    watched.running.message("lib.deep.size");
    watched.folder.write("lib/deep/size.lua", "return 2");
    watched.sees_size(2.0);
    watched.folder.write("lib/deep/size.lua", "return 3");
    watched.sees_size(3.0);
    // Two files saved at once, each useless without the other.
    watched.folder.write("lib/deep/size.lua", "return { size = 4 }");
    watched.folder.write("main.lua", sized("require('lib.deep.size').size"));
    watched.sees_size(4.0);
}

#[test]
fn a_saved_model_reloads() {
    let model = |x| format!("v {x} 0 0\nv 0 1 0\nv 0 0 1\nf 1 2 3\n");
    let watched = Watched::plain(&[]);
    watched.folder.write("shape.obj", model(2));
    watched.folder.write("main.lua", sized("mesh.load('shape.obj'):vertex(1).x"));
    watched.sees_size(2.0);
    watched.folder.write("shape.obj", model(3));
    watched.sees_size(3.0);
}

#[test]
fn a_replaced_folder_is_followed() {
    let folder = Folder::empty();
    folder.write("fx/main.lua", sized(1));
    let watched = Watched::start(folder, "fx/main.lua", &[]);
    watched.sees_size(1.0);
    watched.folder.write("next/main.lua", sized(2));
    fs::rename(watched.folder.path("fx"), watched.folder.path("old")).unwrap();
    fs::rename(watched.folder.path("next"), watched.folder.path("fx")).unwrap();
    watched.sees_size(2.0);
    fs::remove_dir_all(watched.folder.path("fx")).unwrap();
    watched.running.message("cannot read");
    for size in [3, 4] {
        watched.folder.write("fx/main.lua", sized(size));
        watched.sees_size(size.into());
    }
}

#[test]
#[cfg(unix)]
fn a_link_is_followed_and_may_be_pointed_elsewhere() {
    use std::os::unix::fs::symlink;

    let folder = Folder::empty();
    symlink(folder.write("a/real.lua", sized(1)), folder.path("main.lua")).unwrap();
    let watched = Watched::start(folder, "main.lua", &[]);
    watched.sees_size(1.0);
    watched.folder.write("a/real.lua", sized(2));
    watched.sees_size(2.0);
    watched.folder.write("b/real.lua", sized(3));
    symlink("b/real.lua", watched.folder.path("link")).unwrap();
    fs::rename(watched.folder.path("link"), watched.folder.path("main.lua")).unwrap();
    watched.sees_size(3.0);
    watched.folder.write("b/real.lua", sized(4));
    watched.sees_size(4.0);
}

#[test]
#[cfg(unix)]
fn a_link_pointed_at_the_same_text_elsewhere_takes_the_modules_there() {
    use std::os::unix::fs::symlink;

    let folder = Folder::empty();
    for (name, size) in [("a", 1), ("b", 2)] {
        folder.write(&format!("{name}/size.lua"), format!("return {size}"));
        symlink(
            folder.write(&format!("{name}/real.lua"), sized("require 'size'")),
            folder.path(&format!("{name}.lua")),
        )
        .unwrap();
    }
    let watched = Watched::start(folder, "a.lua", &[]);
    watched.sees_size(1.0);
    fs::rename(watched.folder.path("b.lua"), watched.folder.path("a.lua")).unwrap();
    watched.sees_size(2.0);
}

#[test]
#[cfg(unix)]
fn the_working_folder_itself_may_be_replaced() {
    let folder = Folder::empty();
    folder.write("fx/main.lua", sized(1));
    let mut command = folder.command(&["sim", "main.lua", "--watch", "--every", "0.05"]);
    let watched = Watched { running: Running::start(command.current_dir(folder.path("fx"))), folder };
    watched.sees_size(1.0);
    fs::remove_dir_all(watched.folder.path("fx")).unwrap();
    watched.running.message("cannot read main.lua");
    watched.folder.write("fx/main.lua", sized(2));
    watched.sees_size(2.0);
}

#[test]
fn a_save_repairs_a_script_that_never_loaded() {
    let watched = Watched::start(Folder::with_script("fx.emitter {"), "main.lua", &[]);
    watched.running.message("main.lua:1");
    watched.folder.write("main.lua", sized(2));
    watched.sees_size(2.0);
}

#[test]
fn a_save_that_changes_nothing_loads_nothing() {
    let script = |size| format!("print('loaded {size}') {}", sized(size));
    let watched = Watched::start(Folder::with_script(&script(1)), "main.lua", &[]);
    watched.running.message("loaded 1");
    watched.folder.write("main.lua", script(1));
    let time = number(&watched.sees_size(1.0)["time"]);
    watched.running.state(|state| number(&state["time"]) > time + 1.0);
    // Nor does undoing a broken edit.
    watched.folder.write("main.lua", "error('broken')");
    assert_eq!(watched.running.message("o"), "error: main.lua:1: broken");
    watched.folder.write("main.lua", script(1));
    assert_eq!(watched.running.message("loaded"), "reloaded main.lua");
    watched.folder.write("main.lua", script(2));
    assert_eq!(watched.running.message("loaded"), "loaded 2");
}

#[test]
fn a_fault_while_running_pauses_until_a_good_save() {
    let watched = Watched::plain(&[]);
    watched.folder.write("main.lua", sized(1).replace("p.size = size", "error('in a step')"));
    watched.running.message("main.lua:2: in a step");
    watched.folder.write("main.lua", sized(2));
    watched.sees_size(2.0);
}

#[test]
fn a_newer_save_ends_an_endless_load_or_step() {
    let watched = Watched::plain(&["--max-seconds", "1000"]);
    let endless = "print('stuck') while true do end";
    for (size, script) in [(2, endless.to_owned()), (3, sized(1).replace("p.size = size", endless))] {
        watched.folder.write("main.lua", script);
        watched.running.message("stuck");
        watched.folder.write("main.lua", sized(size));
        watched.sees_size(size.into());
    }
}

#[test]
fn the_next_save_is_taken_where_lua_cannot_be_interrupted() {
    let watched = Watched::plain(&["--max-seconds", "2"]);
    watched.folder.write("main.lua", uninterruptible());
    watched.running.message("cannot be interrupted");
    watched.folder.write("main.lua", sized(2));
    let time = number(&watched.sees_size(2.0)["time"]);

    watched.folder.write("main.lua", sized(1).replace("p.size = size", &uninterruptible()));
    watched.running.message("cannot be interrupted");
    watched.folder.write("main.lua", sized(3));
    let state = watched.running.state(|state| state["emitters"][0]["particles"][0]["size"] == 3.0);
    assert!(number(&state["time"]) > time);
}

#[test]
fn every_second_has_its_line_however_hz_changes() {
    let script = |hz| format!("fx.scene {{ hz = {hz} }} {STEADY}");
    let folder = Folder::with_script(&script(60));
    let running = Running::start(&mut folder.command(&["sim", "main.lua", "--watch", "--every", "1"]));
    let mut times = Vec::new();
    for hz in [2, 60, 3, 50].into_iter().cycle().take(700) {
        std::thread::sleep(Duration::from_millis(130));
        folder.write("main.lua", script(hz));
        let states = running.stdout.try_iter().map(|line| serde_json::from_str::<Json>(&line).unwrap());
        times.extend(states.map(|state| number(&state["time"])));
        if times.len() >= 3 {
            break;
        }
    }
    // No line is further from its second than the longest step.
    assert!(
        times.len() >= 3 && times.iter().zip(1..).all(|(time, n)| (time - f64::from(n)).abs() < 0.501),
        "{times:?}"
    );
}

#[test]
fn with_a_time_it_ends_where_a_plain_run_does() {
    let folder = Folder::with_script(STEADY);
    for time in ["0", "0.3"] {
        let args = ["sim", "main.lua", "--time", time, "--every", "0.1", "--watch"];
        assert_eq!(folder.run(&args).json_lines(), folder.run(&args[..6]).json_lines());
    }
}

#[test]
fn an_edit_that_cannot_show_in_old_particles_says_so() {
    let script = |count: u32, size: u32| {
        format!(
            "print('count {count}') fx.emitter {{ name = 'stars', bursts = {{ {{ count = {count} }} }},
              init = {{ lifetime = math.huge }}, process = function(p) p.size = {size} end }}"
        )
    };
    let watched = Watched::start(Folder::with_script(&script(5, 1)), "main.lua", &[]);
    for (count, size) in [(5, 1), (5, 2), (6, 3)] {
        watched.folder.write("main.lua", script(count, size));
        watched.running.state(|state| state["emitters"][0]["particles"][0]["size"] == f64::from(size));
    }
    let lines: Vec<_> = watched
        .running
        .stderr
        .iter()
        .take_while(|line| !line.contains("'stars' shows in new particles only"))
        .collect();
    assert!(lines.contains(&"count 6".into()), "only the last edit needs the note: {lines:?}");
}

#[test]
fn what_is_kept_misses_no_step_of_a_slow_load() {
    let script = |version: u32| {
        format!(
            "local kept = fx.keep('', function() return {{ steps = 0, times = {{}} }} end)
            assert(math.abs(kept.steps - fx.time * 60) < 0.5)
            kept.version, kept.times.loaded = {version}, fx.time
            for _ = 1, 2e7 do end
            local times, mark = kept.times, fx.object {{}}
            fx.on('step', function()
              kept.steps += 1
              times[kept.steps], times[kept.steps - 3] = true, nil
              local count = 0
              for _ in pairs(times) do count += 1 end
              mark.position = vec3(kept.steps, kept.version, count)
            end)"
        )
    };
    let watched = Watched::start(Folder::with_script(&script(1)), "main.lua", &[]);
    for version in 1..5 {
        watched.folder.write("main.lua", script(version));
        watched.running.state(|state| {
            let position = &state["objects"][0]["position"];
            assert_eq!(
                [number(&position[0]), number(&position[2])],
                [(number(&state["time"]) * 60.0).round(), 4.0]
            );
            position[1] == f64::from(version)
        });
    }
    watched.saw_no_error();
}
