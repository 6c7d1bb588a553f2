//! Saves that begin at the worst moment: while the script is loading.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

use super::*;
use crate::error::Fault;
use crate::live::{Effect, Source};
use crate::options::{Message, Options};

const PATIENCE: Duration = Duration::from_secs(60);
/// Long enough for a load to end, and well within the time that a save is given.
const DAWDLE: Duration = Duration::from_millis(60);

struct Log(Sender<String>);

impl Observer for Log {
    fn stepped(&self, _: &Effect) -> bool {
        let _ = self.0.send("running".into());
        false
    }

    fn reloaded(&self) {
        let _ = self.0.send("reloaded".into());
    }

    fn failed(&self, fault: &Fault) {
        let _ = self.0.send(fault.to_string());
    }
}

fn printing(text: &str) -> String {
    format!("print('{text}') fx.emitter {{}}")
}

/// A session whose script is slowly saved again, unchanged, as soon as it prints "save".
/// When it prints "edit", it gains a line.
fn start(script: &str) -> (Session, Receiver<String>, PathBuf, tempfile::TempDir) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("main.lua");
    fs::write(&path, script).unwrap();
    let (send, log) = channel();
    let (printed, saved) = (send.clone(), path.clone());
    let on_message = Arc::new(move |(Message::Print(text) | Message::Warning(text))| {
        if text == "save" {
            let (text, mut file) = (fs::read(&saved).unwrap(), File::create(&saved).unwrap());
            std::thread::spawn(move || {
                std::thread::sleep(DAWDLE);
                file.write_all(&text).unwrap();
            });
        } else if text == "edit" {
            writeln!(File::options().append(true).open(&saved).unwrap()).unwrap();
        }
        let _ = printed.send(text);
    });
    let recipe = Recipe::new(&Source::file(&path).0, Options { on_message, ..Options::default() }, []);
    (Session::start(recipe, Arc::new(Log(send))).unwrap(), log, path, folder)
}

fn next<const N: usize>(log: &Receiver<String>) -> [String; N] {
    [(); N].map(|()| log.recv_timeout(PATIENCE).unwrap())
}

#[test]
fn the_first_load_is_not_repeated_for_a_save_of_the_same_text() {
    let (_session, log, _, _folder) = start(&printing("save"));
    assert_eq!(next(&log), ["save", "running"]);
}

#[test]
fn a_reload_is_not_repeated_for_a_save_of_the_same_text() {
    let (_session, log, path, _folder) = start(&printing("first"));
    assert_eq!(next(&log), ["first", "running"]);
    fs::write(path, printing("save")).unwrap();
    assert_eq!(next(&log), ["save", "reloaded"]);
}

#[test]
fn a_file_that_changes_during_every_load_does_not_hold_them_off() {
    let (_session, log, path, _folder) = start(&printing("first"));
    assert_eq!(next(&log), ["first", "running"]);
    fs::write(path, printing("edit") + " for _ = 1, 5e6 do end").unwrap();
    assert!(std::iter::repeat_with(|| next(&log)).take(50).any(|line| line == ["reloaded"]));
}
