//! A command that keeps running while a test saves files and watches what it prints.

use std::io::{BufRead, BufReader, Read};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use super::Json;

/// Only a hang takes this long, even on a busy machine.
pub const PATIENCE: Duration = Duration::from_secs(90);

/// Polls until `look` finds something.
#[track_caller]
pub fn eventually<T>(what: &str, mut look: impl FnMut() -> Option<T>) -> T {
    let began = Instant::now();
    loop {
        if let Some(found) = look() {
            return found;
        }
        assert!(began.elapsed() < PATIENCE, "gave up waiting for {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// The command is killed when this is dropped.
pub struct Running {
    pub child: Child,
    pub stdout: Receiver<String>,
    pub stderr: Receiver<String>,
}

fn lines_of(stream: impl Read + Send + 'static) -> Receiver<String> {
    let (send, lines) = channel();
    std::thread::spawn(move || {
        BufReader::new(stream).lines().map_while(Result::ok).try_for_each(|line| send.send(line))
    });
    lines
}

#[track_caller]
fn first<T>(lines: &Receiver<String>, what: &str, mut pick: impl FnMut(&str) -> Option<T>) -> T {
    let (deadline, mut last) = (Instant::now() + PATIENCE, String::new());
    while Instant::now() < deadline
        && let Ok(line) = lines.recv_timeout(deadline.saturating_duration_since(Instant::now()))
    {
        if let Some(found) = pick(&line) {
            return found;
        }
        last = line;
    }
    panic!("no line had {what}; the last was {last:.600}");
}

impl Running {
    pub fn start(command: &mut Command) -> Self {
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let (stdout, stderr) =
            (lines_of(child.stdout.take().unwrap()), lines_of(child.stderr.take().unwrap()));
        Self { child, stdout, stderr }
    }

    /// The next state on standard output that `is_wanted` accepts.
    #[track_caller]
    pub fn state(&self, mut is_wanted: impl FnMut(&Json) -> bool) -> Json {
        first(&self.stdout, "the wanted state", |line| {
            Some(serde_json::from_str(line).unwrap()).filter(&mut is_wanted)
        })
    }

    /// The next line on standard error that holds `text`.
    #[track_caller]
    pub fn message(&self, text: &str) -> String {
        first(&self.stderr, text, |line| line.contains(text).then(|| line.to_owned()))
    }

    pub fn signal(&self, name: &str) {
        let line = format!("kill -{name} {}", self.child.id());
        assert!(Command::new("sh").args(["-c", &line]).status().unwrap().success());
    }

    #[track_caller]
    pub fn status(&mut self) -> Option<i32> {
        eventually("the command to end", || self.child.try_wait().unwrap()).code()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
