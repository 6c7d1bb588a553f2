//! `ennead new` gives a working start, and never costs the user a file.

use crate::common::{Folder, emitter, number};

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
