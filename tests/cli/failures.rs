//! Every failure has a clear message and the right exit status.

use std::io::Read;
use std::process::Stdio;

use crate::common::running::Running;
use crate::common::{Folder, run};
use crate::{STEADY, uninterruptible};

#[test]
fn wrong_usage_exits_with_2_and_names_the_cause() {
    let folder = Folder::with_script(&format!("fx.params {{ speed = 1 }} {STEADY}"));
    for (flags, cause) in [
        ("", "--time"),
        ("--time -1", "0 or more"),
        ("--time nan", "0 or more"),
        ("--time inf", "0 or more"),
        ("--time 1 --every 0", "above 0"),
        ("--time 1 --hz 0.5", "1 to 10000"),
        ("--time 1 --hz 10001", "1 to 10000"),
        ("--time 1 --threads 0", "--threads"),
        ("--time 1 --mouse 2,0", "from 0 to 1"),
        ("--time 1 --mouse 0.5", "from 0 to 1"),
        ("--time 1 --max-seconds 0", "above 0"),
        ("--time 1 --allow main.lua", "a folder that exists"),
        ("--time 1 --set speed", "speed=1.5"),
        ("--time 1 --set sped=2", "did you mean 'speed'"),
        ("--time 1 --set speed=fast", "not 'fast'"),
        ("--time 1 --set speed=nan", "finite"),
        ("--watch --set sped=2", "did you mean 'speed'"),
        ("--time 1 --out state.txt", ".json, .csv or .ply"),
        ("--time 1 --out state.ply --summary", "--summary"),
        ("--time 1 --out state.ply --every 0.5", "%04d"),
    ] {
        let args: Vec<_> = ["sim", "main.lua"].into_iter().chain(flags.split_whitespace()).collect();
        let message = folder.run(&args).failure(2);
        assert!(message.contains(cause), "{flags}: {message}");
    }
    assert_eq!(folder.names(), ["main.lua"]);
}

#[test]
fn a_fault_shows_its_place_and_its_source_line() {
    let outcome = run("sim", "fx.emitter {}\n\n  error('no good') -- here\n", &["--time", "1"]);
    assert_eq!(outcome.stdout, "");
    assert_eq!(outcome.failure(1), "error: main.lua:3: no good\n     3 | error('no good') -- here\n");
}

#[test]
fn a_missing_script_is_a_fault_in_every_command() {
    let folder = Folder::with_script(STEADY);
    for command in ["run", "check", "bench", "sim --time 1", "sim --watch"] {
        for (script, cause) in [
            ("gone.lua", "cannot read gone.lua"),
            ("main", "did you mean 'main.lua'"),
            ("sphere_flwo", "'sphere_flow'"),
        ] {
            let message = folder.run(&command.split(' ').chain([script]).collect::<Vec<_>>()).failure(1);
            assert!(message.contains(cause), "{command} {script}: {message}");
        }
    }
}

#[test]
fn every_command_confines_a_script_on_request() {
    let folder = Folder::empty();
    folder.write("effect/main.lua", "require('../common/lib')");
    folder.write("common/lib.lua", "error('it was read')");
    let mut commands = vec!["check", "bench", "sim --time 1", "sim --watch"];
    commands.extend(cfg!(feature = "viewer").then_some("render --time 1 --out a.png"));
    for command in commands {
        for (flags, words) in [
            ("", "it was read"),
            ("--confine", "may not read common/lib.lua"),
            ("--confine --allow effect --allow common", "it was read"),
        ] {
            let line = format!("{command} effect/main.lua {flags}");
            let running = Running::start(&mut folder.command(&Vec::from_iter(line.split_whitespace())));
            let message = running.message("error: ");
            assert!(message.replace('\\', "/").contains(words), "{line}: {message}");
        }
    }
}

#[test]
fn a_closed_pipe_ends_sim_quietly() {
    for flags in [&["--time", "1e6"][..], &["--watch"]] {
        let folder = Folder::with_script(STEADY);
        let mut command = folder.command(&[&["sim", "main.lua", "--every", "0.01"], flags].concat());
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        child.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
    }
}

#[test]
fn a_command_exits_even_where_lua_cannot_be_interrupted() {
    let in_a_step = format!("fx.emitter {{ rate = 60, init = function() {} end }}", uninterruptible());
    for script in [uninterruptible(), in_a_step] {
        let folder = Folder::with_script(&script);
        let args = ["sim", "main.lua", "--time", "1", "--max-seconds", "2", "--out", "state.json"];
        let mut running = Running::start(&mut folder.command(&args));
        assert!(running.message("cannot be interrupted").contains("main.lua"));
        assert_eq!(running.status(), Some(1));
        assert_eq!(folder.names(), ["main.lua"]);
    }
}

#[test]
#[cfg(unix)]
fn time_spent_suspended_does_not_count_against_the_limit() {
    let folder = Folder::with_script("fx.emitter {} fx.on('step', function() for _ = 1, 2e5 do end end)");
    let args = ["sim", "main.lua", "--time", "1e6", "--every", "1", "--max-seconds", "2"];
    let running = crate::common::running::Running::start(&mut folder.command(&args));
    running.state(|_| true);
    running.signal("STOP");
    std::thread::sleep(std::time::Duration::from_millis(3200));
    let printed = 1 + running.stdout.try_iter().count();
    running.signal("CONT");
    running.state(|state| state["time"] == printed as f64 + 3.0);
}

#[test]
fn a_syntax_error_at_the_end_of_the_file_shows_its_last_line() {
    let message = Folder::with_script("local a = 1\nfx.emitter {\n\n").run(&["check", "main.lua"]).failure(1);
    assert!(message.contains("main.lua:2:") && message.contains("fx.emitter {"), "{message}");
}

#[test]
fn a_prewarm_is_held_to_the_time_limit() {
    for prewarm in ["1e12", "3e4"] {
        let script = format!("fx.scene {{ prewarm = {prewarm} }} fx.emitter {{ rate = 1e4 }}");
        let message = run("check", &script, &["--max-seconds", "0.5"]).failure(1);
        assert!(message.contains("prewarm") && message.contains("main.lua"), "{message}");
    }
}

#[test]
#[cfg(all(target_os = "linux", feature = "viewer"))]
fn with_no_display_one_sentence_says_what_works() {
    let folder = Folder::with_script(STEADY);
    for args in [&["run", "main.lua"][..], &[]] {
        let mut command = folder.command(args);
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
        let message = crate::common::Outcome::of(&mut command).failure(1);
        assert!(
            message.lines().count() == 1 && message.contains("no display") && message.contains("`sim`"),
            "{message}"
        );
    }
}

#[test]
fn endless_recursion_through_the_host_is_an_error_on_the_stack_of_any_system() {
    for body in ["fx.grid { cells = { 2, 2 }, value = f }", "string.gsub('a', 'a', f)"] {
        let script = format!("fx.emitter {{}}\nlocal function f() {body} end\nf()");
        let message = crate::common::run("sim", &script, &["--time", "0.2"]).failure(1);
        assert!(message.contains("main.lua:2"), "{body}: {message}");
    }
}
