//! `ennead new` gives a working start, and never costs the user a file.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use crate::common::{Folder, emitter, number};

const GOOD_LUAU: &str = include_str!("editor/good.lua");
/// Each line is a script with a mistake in it.
const MISTAKES: &str = include_str!("editor/bad.txt");

#[test]
fn the_starter_runs_with_no_interpreted_hook() {
    let folder = Folder::empty();
    folder.run(&["new", "my effects/first.lua"]).success();
    let state = folder.run(&["sim", "my effects/first.lua", "--time", "1", "--summary"]).json();
    assert!(number(&emitter(&state, "fountain")["alive"]) > 1000.0);
    let report = folder.run(&["check", "my effects/first.lua"]).success().stdout;
    assert!(report.contains("compiled") && !report.contains("interpreted"), "{report}");

    assert!(folder.read("my effects/ennead.d.lua").starts_with("---@meta"));
    let settings: serde_json::Value = serde_json::from_str(&folder.read("my effects/.luarc.json")).unwrap();
    assert_eq!(settings["workspace.library"][0], "ennead.d.lua");
}

#[test]
fn a_copy_of_a_built_in_runs_as_the_original_does() {
    let folder = Folder::empty();
    folder.run(&["new", "mine.lua", "--from", "sphere_flow"]).success();
    let state = |script| folder.run(&["sim", script, "--time", "1"]).json();
    assert_eq!(state("mine.lua"), state("sphere_flow"));
    assert!(folder.run(&["new", "other.lua", "--from", "sphere"]).stderr.contains("'sphere_flow'"));
    assert!(!folder.path("other.lua").exists());
}

#[test]
fn all_that_new_writes_can_be_given_to_check() {
    let folder = Folder::empty();
    folder.run(&["new", "main.lua"]).success();
    let reports = folder.run(&["check", "ennead.d.lua", "main.lua", "--json", "--time", "0.1"]).json();
    assert_eq!((reports.as_array().unwrap().len(), &reports[0]["script"]), (1, &"main.lua".into()));
}

#[test]
fn nothing_is_overwritten() {
    let folder = Folder::with_script("mine");
    folder.write(".luarc.json", "my settings");
    assert!(folder.run(&["new", "main.lua"]).failure(1).contains("already exists"));
    assert_eq!(folder.names(), [".luarc.json", "main.lua"]);
    folder.run(&["new", "second.lua"]).success();
    assert_eq!([folder.read("main.lua"), folder.read(".luarc.json")], ["mine", "my settings"]);
}

#[test]
fn the_editors_good_luau_runs_and_its_mistakes_do_not() {
    let folder = Folder::with_script(GOOD_LUAU);
    folder.run(&["sim", "main.lua", "--time", "0.1"]).success();
    for mistake in MISTAKES.lines() {
        folder.write("main.lua", format!("fx.emitter {{}}\n{mistake}"));
        assert!(
            folder.run(&["sim", "main.lua", "--time", "0.1"]).failure(1).contains("main.lua:2:"),
            "{mistake}"
        );
    }
}

/// The gallery, the examples and the manual's blocks, by a name for each.
fn the_projects_lua() -> Vec<(String, String)> {
    let folders =
        ["", "docs", "examples", "scripts"].map(|name| Path::new(env!("CARGO_MANIFEST_DIR")).join(name));
    let mut scripts = Vec::new();
    for path in
        folders.iter().flat_map(|folder| folder.read_dir().unwrap()).map(|entry| entry.unwrap().path())
    {
        let (name, text) = (path.file_name().unwrap().display(), || std::fs::read_to_string(&path).unwrap());
        match path.extension().and_then(|extension| extension.to_str()) {
            Some("lua") => scripts.push((name.to_string(), text())),
            Some("md") => scripts.extend(text().split("```lua\n").zip(0..).skip(1).map(|(rest, number)| {
                (format!("{name}-{number}.lua"), rest.split("```").next().unwrap().to_owned())
            })),
            _ => {}
        }
    }
    scripts
}

#[test]
#[ignore = "needs lua-language-server"]
fn the_language_server_marks_every_mistake_and_no_good_script() {
    let (folder, scratch, scripts) = (Folder::empty(), Folder::empty(), the_projects_lua());
    folder.run(&["new", "starter.lua"]).success();
    folder.write("good.lua", GOOD_LUAU);
    assert!(scripts.len() > ennead::builtin_names().count());
    for (name, text) in scripts {
        folder.write(&name, text);
    }
    let mistakes =
        Vec::from_iter(MISTAKES.lines().zip(1..).map(|(line, at)| (format!("mistake-{at}.lua"), line)));
    for (name, line) in &mistakes {
        folder.write(name, line);
    }

    let mut server = Command::new("lua-language-server");
    server.arg("--check").arg(folder.root()).args(["--checklevel=Information", "--check_format=json"]);
    for (flag, name) in [("check_out_path", "marks.json"), ("logpath", "log"), ("metapath", "meta")] {
        server.arg(format!("--{flag}={}", scratch.path(name).display()));
    }
    server.output().expect("lua-language-server is on the PATH");
    let marks: BTreeMap<String, serde_json::Value> =
        serde_json::from_str(&scratch.read("marks.json")).unwrap();
    let mut marks: BTreeMap<_, _> =
        marks.iter().map(|(url, marks)| (url.rsplit('/').next().unwrap(), marks.to_string())).collect();
    for (name, line) in &mistakes {
        assert!(marks.remove(name.as_str()).is_some(), "this is not marked: {line}");
    }
    assert!(marks.is_empty(), "good Lua is marked: {marks:#?}");
}
