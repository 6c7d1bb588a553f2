//! Runs the Lua files beside this one, compiled and interpreted. Adding one needs no rebuild.
//!
//! - One in `passes` asserts for itself through `lib/check.lua`, which prints "done" after its last
//!   assertion. It runs at 15, 60 and 240 Hz, or at the rates on a line such as `-- hz: 30 60`.
//! - One in a folder of `fails` starts with the error that it must raise: `-- line 3: some words`.
//!
//! `ENNEAD_SCRIPT=legs` runs just those whose path has that in it.

use std::path::{Path, PathBuf};

use ennead::{Effect, Message, Options, Source};

use crate::{entries, listen, modes, try_all, try_run};

const LONGEST_RUN: f64 = 60.0;

fn is_chosen(path: &Path) -> bool {
    let chosen = std::env::var("ENNEAD_SCRIPT").unwrap_or_default();
    path.is_file() && path.to_string_lossy().contains(&chosen)
}

fn run_to_its_end(path: &Path, mut options: Options) -> Result<Effect, String> {
    let heard = listen(&mut options);
    let mut effect = Effect::load(Source::file(path), options).map_err(|fault| fault.to_string())?;
    while heard.lock().unwrap().is_empty() && effect.time() < LONGEST_RUN {
        effect.step().map_err(|fault| fault.to_string())?;
    }
    match &heard.lock().unwrap()[..] {
        [Message::Print(text)] if text == "done" => Ok(effect),
        other => Err(format!("it should print only \"done\", and gave {other:?}")),
    }
}

fn passes(path: &Path) -> Result<(), String> {
    let text = std::fs::read_to_string(path).unwrap();
    let rates = text.lines().find_map(|line| line.strip_prefix("-- hz:")).unwrap_or("15 60 240");
    for hz in rates.split_whitespace() {
        let [compiled, interpreted] = modes().map(|mut options| {
            options.hz = Some(hz.parse().unwrap());
            let mode = if options.interpret { "interpreted" } else { "compiled" };
            let effect = run_to_its_end(path, options).map_err(|why| format!("{mode} at {hz} Hz: {why}"))?;
            Ok::<_, String>(effect.emitters().map(|emitter| emitter.counts()).collect::<Vec<_>>())
        });
        if compiled? != interpreted? {
            return Err(format!("at {hz} Hz the modes' counts differ"));
        }
    }
    Ok(())
}

fn fails(path: &Path) -> Result<(), String> {
    let text = std::fs::read_to_string(path).unwrap();
    let header = text.lines().next().and_then(|line| line.strip_prefix("-- line ")?.split_once(": "));
    let (line, words) = header.ok_or("its first line should be `-- line N: words`")?;
    let line: u32 = line.parse().unwrap();
    let [compiled, interpreted] = modes().map(|options| try_run(Source::file(path), &options, 2.0).err());
    if compiled != interpreted {
        return Err(format!("compiled, it gave {compiled:?}; interpreted, {interpreted:?}"));
    }
    let fault = compiled.ok_or("it ran without an error")?;
    let place = (path.to_str(), Some(line), text.lines().nth(line as usize - 1));
    match (fault.file(), fault.line(), fault.source_line()) == place && fault.message().contains(words) {
        true => Ok(()),
        false => {
            Err(format!("wanted line {line}: {words}; got line {:?}: {}", fault.line(), fault.message()))
        }
    }
}

#[test]
fn each_script_does_what_it_says() {
    type Trial = fn(&Path) -> Result<(), String>;
    let with = |trial: Trial| move |path: PathBuf| (path, trial);
    let passing = entries("tests/language/passes").into_iter().map(with(passes));
    let failing = entries("tests/language/fails").into_iter().flat_map(entries).map(with(fails));
    try_all(passing.chain(failing).filter(|(path, _)| is_chosen(path)), |(path, trial)| {
        let name = path.strip_prefix(env!("CARGO_MANIFEST_DIR")).unwrap().display();
        trial(&path).map_err(|why| format!("{name}: {why}"))
    });
}
