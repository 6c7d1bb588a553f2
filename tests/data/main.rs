//! `fx.data` gives what a file means, however it was saved, or says at which line it cannot.

#[path = "../common/mod.rs"]
mod common;

mod delimited;
mod formats;
mod fuzz;
mod hooks;
mod limits;
mod reloading;

use std::sync::{Arc, Mutex};

use common::{Folder, patient};
use ennead::{Effect, Fault, FaultKind, Message, Options, Source};

/// `same(got, wanted)` compares all the way down, and holds what it got to being read-only.
const SAME: &str = "function same(got, wanted, at) \
    at = at or 'data' \
    if type(got) == 'table' and type(wanted) == 'table' then \
      assert(table.isfrozen(got), at .. ' can be changed') \
      for key, value in pairs(got) do same(value, wanted[key], at .. '.' .. key) end \
      for key, value in pairs(wanted) do assert(got[key] ~= nil, `{at}.{key} is nil, not {value}`) end \
    elseif type(got) == 'vector' and type(wanted) == 'vector' then \
      assert(got:distance(wanted) < 1e-4, `{at} is {got}, not {wanted}`) \
    else assert(got == wanted or (got ~= got and wanted ~= wanted), \
      `{at} is the {type(got)} {got}, not the {type(wanted)} {wanted}`) end \
  end";

/// Loads `script` in the folder, and gives its warnings too.
fn open(folder: &Folder, script: &str, options: Options) -> Result<(Effect, Vec<String>), Fault> {
    let path = folder.write("main.lua", format!("{SAME} {script}\nfx.emitter {{ name = 'spare' }}"));
    load(Source::file(path), options)
}

fn load(source: Source, mut options: Options) -> Result<(Effect, Vec<String>), Fault> {
    let heard = Arc::<Mutex<Vec<String>>>::default();
    let shared = heard.clone();
    options.on_message = Arc::new(move |message| {
        if let Message::Warning(text) = message {
            shared.lock().unwrap().push(text);
        }
    });
    let effect = Effect::load(source, options)?;
    Ok((effect, heard.lock().unwrap().clone()))
}

/// A data file, and the options that the script gives for it.
struct Sample {
    name: &'static str,
    bytes: Vec<u8>,
    options: &'static str,
}

fn file(name: &'static str, bytes: impl AsRef<[u8]>) -> Sample {
    Sample { name, bytes: bytes.as_ref().to_vec(), options: "nil" }
}

fn csv(bytes: impl AsRef<[u8]>) -> Sample {
    file("rows.csv", bytes)
}

impl Sample {
    fn with(self, options: &'static str) -> Sample {
        Sample { options, ..self }
    }

    fn shown(&self) -> String {
        String::from_utf8_lossy(&self.bytes).chars().take(300).collect()
    }

    fn run(&self, script: &str, options: Options) -> Result<Vec<String>, Fault> {
        let folder = Folder::empty();
        folder.write(self.name, &self.bytes);
        let script = format!("local data = fx.data('{}', {}) {script}", self.name, self.options);
        Ok(open(&folder, &script, options)?.1)
    }

    #[track_caller]
    fn warnings(&self, wanted: &str) -> Vec<String> {
        match self.run(&format!("same(data, {wanted})"), patient()) {
            Ok(warnings) => warnings,
            Err(fault) => panic!("{fault}\n{}", self.shown()),
        }
    }

    /// It is `wanted`, which is Lua, with no warning.
    #[track_caller]
    fn gives(&self, wanted: &str) {
        assert_eq!(self.warnings(wanted), [""; 0], "{}", self.shown());
    }

    #[track_caller]
    fn warns(&self, wanted: &str, line: u32, words: &str) {
        let (warnings, place) = (self.warnings(wanted), format!("{}:{line}: ", self.name));
        assert!(
            matches!(&warnings[..], [one] if one.contains(&place) && one.contains(words)),
            "{warnings:?}"
        );
    }

    #[track_caller]
    fn fault(&self) -> Fault {
        self.run("", patient()).expect_err(&self.shown())
    }

    #[track_caller]
    fn is_damaged(&self, line: impl Into<Option<u32>>, words: &str) {
        let fault = self.fault();
        assert!(fault.file().unwrap().ends_with(self.name) && fault.message().contains(words), "{fault}");
        assert_eq!((fault.kind(), fault.line()), (FaultKind::File, line.into()), "{fault}");
    }
}

/// The parts of one attribute of the first emitter's particles, in order of id.
fn attribute(effect: &Effect, name: &str) -> Vec<Vec<f32>> {
    let emitter = effect.emitters().next().unwrap();
    let pool = emitter.pools().next().unwrap();
    let (parts, mut rows) = (pool.attribute(name).unwrap(), Vec::from_iter(0..pool.len()));
    rows.sort_by_key(|&row| pool.id(row));
    rows.into_iter().map(|row| parts.iter().map(|part| part.get(row)).collect()).collect()
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
}
