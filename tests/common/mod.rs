//! Running the `ennead` binary as a user would: on files in a folder of their own.

// Each test binary uses a different part of this module.
#![allow(dead_code)]

pub mod running;
pub mod seeds;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

pub use serde_json::Value as Json;

/// The defaults, with so much time that an emulator or a busy machine fails no test that is not about time.
pub fn patient() -> ennead::Options {
    let mut options = ennead::Options::default();
    options.limits.seconds = 600.0;
    options
}

/// `ENNEAD_BIN` points the tests at another build, such as an installed one.
pub fn binary() -> OsString {
    std::env::var_os("ENNEAD_BIN").unwrap_or_else(|| env!("CARGO_BIN_EXE_ennead").into())
}

/// A temporary folder, in which commands run.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn empty() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    /// A folder that holds `script` as `main.lua`.
    pub fn with_script(script: &str) -> Self {
        let folder = Self::empty();
        folder.write("main.lua", script);
        folder
    }

    pub fn root(&self) -> &Path {
        self.0.path()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.root().join(name)
    }

    /// Writes a file, and any folders that lead to it.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, contents).unwrap();
        path
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// The names in the folder, hidden ones too, in order.
    pub fn names(&self) -> Vec<String> {
        let entries = std::fs::read_dir(self.root()).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(binary());
        command.args(args).current_dir(self.root()).stdin(Stdio::null());
        command
    }

    pub fn run(&self, args: &[&str]) -> Outcome {
        Outcome::of(&mut self.command(args))
    }
}

/// What a finished command left.
#[derive(Debug)]
pub struct Outcome {
    /// `None` if a signal ended it.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        Self { status: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
    }

    #[track_caller]
    pub fn success(self) -> Self {
        assert_eq!(self.status, Some(0), "{}", self.stderr);
        self
    }

    /// Its standard error, having checked the exit status.
    #[track_caller]
    pub fn failure(self, status: i32) -> String {
        assert_eq!(self.status, Some(status), "{}", self.stderr);
        self.stderr
    }

    /// The one JSON value that a successful command printed.
    #[track_caller]
    pub fn json(self) -> Json {
        serde_json::from_str(&self.success().stdout).unwrap()
    }

    /// The JSON value on each line that a successful command printed.
    #[track_caller]
    pub fn json_lines(self) -> Vec<Json> {
        self.success().stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

/// Runs `ennead COMMAND main.lua FLAGS...` on `script`.
pub fn run(command: &str, script: &str, flags: &[&str]) -> Outcome {
    Folder::with_script(script).run(&[&[command, "main.lua"], flags].concat())
}

/// The state that `ennead sim` gives for `script` after `time` seconds.
#[track_caller]
pub fn sim(script: &str, time: f64, flags: &[&str]) -> Json {
    run("sim", script, &[&["--time", &time.to_string()], flags].concat()).json()
}

/// The emitter of that name in a state.
#[track_caller]
pub fn emitter<'a>(state: &'a Json, name: &str) -> &'a Json {
    let emitters = state["emitters"].as_array().unwrap();
    emitters.iter().find(|emitter| emitter["name"] == name).expect("an emitter of that name")
}

/// The particles of the emitter of that name, in order of id.
#[track_caller]
pub fn particles<'a>(state: &'a Json, name: &str) -> &'a [Json] {
    emitter(state, name)["particles"].as_array().unwrap()
}

#[track_caller]
pub fn number(value: &Json) -> f64 {
    value.as_f64().unwrap_or_else(|| panic!("{value} is not a number"))
}

#[track_caller]
pub fn vector(value: &Json) -> ennead::glam::DVec3 {
    [number(&value[0]), number(&value[1]), number(&value[2])].into()
}

/// FNV-1a.
pub fn hash(text: &str) -> u64 {
    text.bytes()
        .fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}
