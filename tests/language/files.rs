//! A script runs the same however it was saved and wherever it lies, and a damaged one is refused.

use ennead::{Effect, Fault, FaultKind, Source};

use crate::common::Folder;
use crate::{digest, modes, numbers, try_all, try_run};

const SCRIPT: &str = "-- 불꽃: sparks
local sizes = require('sizes')
local note = [[two
lines]]
fx.emitter { name = 'e', rate = 50, init = function(p) p.size = sizes.base * #note + math.random() end }
fx.run(function() fx.wait(2) error('late') end)
";
const MODULE: &str = "-- café\nreturn { base = 2 }\n";

fn open(folder: &Folder, name: &str) -> Result<Effect, Fault> {
    try_run(Source::file(folder.path(name)), &modes()[0], 0.5)
}

fn clean_digest() -> u64 {
    let folder = Folder::with_script(SCRIPT);
    folder.write("sizes.lua", MODULE);
    digest(&open(&folder, "main.lua").unwrap())
}

#[test]
fn encodings_and_line_ends_change_nothing() {
    fn wide(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
        format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
    }
    type Save = fn(&str) -> Vec<u8>;
    let forms: [(&str, Save); _] = [
        ("a byte-order mark", |text| format!("\u{feff}{text}").into()),
        ("UTF-16, low byte first", |text| wide(&text.replace('\n', "\r\n"), u16::to_le_bytes)),
        ("UTF-16, high byte first", |text| wide(text, u16::to_be_bytes)),
        ("CRLF", |text| text.replace('\n', "\r\n").into()),
        ("CR", |text| text.replace('\n', "\r").into()),
        ("EUC-KR", |text| encoding_rs::EUC_KR.encode(text).0.into()),
        ("Windows-1252", |text| encoding_rs::WINDOWS_1252.encode(text).0.into()),
        ("no last line end", |text| text.trim_end().into()),
        ("an end-of-file mark", |text| format!("{text}\u{1a}").into()),
        ("a shebang", |text| text.replacen("--", "#!/usr/bin/env ennead", 1).into()),
        ("a directive", |text| text.replacen("--", "--!optimize 2 ", 1).into()),
    ];
    let clean = clean_digest();
    try_all(forms, |(name, save)| {
        let folder = Folder::empty();
        folder.write("main.lua", save(SCRIPT));
        folder.write("sizes.lua", save(MODULE));
        let mut effect = open(&folder, "main.lua").map_err(|fault| format!("{name}: {fault}"))?;
        let same = digest(&effect) == clean && effect.advance(2.0).unwrap_err().line() == Some(6);
        same.then_some(()).ok_or(format!("{name}: it ran differently"))
    });
}

#[test]
fn an_error_in_a_module_names_its_caller() {
    let folder = Folder::with_script(
        "local lib, strength = require('lib'), 2
        fx.emitter { rate = 60, process = function(p) lib.push(p, strenght) end }",
    );
    folder.write("lib.lua", "return { push = function(p, by) p.velocity = p.direction * by end }");
    for options in modes() {
        let fault = try_run(Source::file(folder.path("main.lua")), &options, 0.5).unwrap_err();
        assert!(fault.file().unwrap().ends_with("lib.lua"), "{fault}");
        let note = "main.lua:2: unknown global 'strenght'; did you mean 'strength'?)";
        assert!(fault.message().ends_with(note), "{fault}");
    }
    folder.write("lib.lua", "local lib = {}");
    let fault = open(&folder, "main.lua").unwrap_err();
    assert!(fault.message().contains("a module that returns nothing"), "{fault}");
}

#[test]
fn paths_change_nothing_and_are_shown_whole() {
    let long = format!("{0}/{0}/main.lua", "long".repeat(50));
    let mut names =
        vec!["my effects/two words.lua", "효과/불꽃.lua", "特效/火花.luau", "a.b/MAIN.LUA", &long];
    names.extend(cfg!(unix).then_some("odd:1: 'name'/%s\\[x].lua"));
    let clean = clean_digest();
    for name in names {
        let folder = Folder::empty();
        let path = folder.write(name, SCRIPT);
        std::fs::write(
            path.with_file_name(if name.ends_with("LUA") { "sizes.LUA" } else { "sizes.lua" }),
            MODULE,
        )
        .unwrap();
        let mut effect = open(&folder, name).unwrap();
        assert_eq!(digest(&effect), clean, "{name}");
        assert_eq!(effect.advance(2.0).unwrap_err().to_string(), format!("{}:6: late", path.display()));
    }
}

#[cfg(unix)]
#[test]
fn links_and_folders_not_named_in_utf_8_change_nothing() {
    use std::os::unix::ffi::OsStrExt;
    use std::os::unix::fs::symlink;

    let folder = Folder::empty();
    folder.write("real/main.lua", SCRIPT);
    folder.write("real/sizes.lua", MODULE);
    symlink("real", folder.path("folder")).unwrap();
    symlink("main.lua", folder.path("real/link.lua")).unwrap();
    symlink("real/main.lua", folder.path("elsewhere.lua")).unwrap();
    let legacy = folder.root().join(std::ffi::OsStr::from_bytes(b"caf\xe9"));
    symlink("real", &legacy).unwrap();
    let paths = ["folder/main.lua", "real/link.lua", "elsewhere.lua"].map(|name| folder.path(name));
    for path in paths.into_iter().chain([legacy.join("main.lua")]) {
        assert_eq!(digest(&try_run(Source::file(path), &modes()[0], 0.5).unwrap()), clean_digest());
    }
}

#[test]
fn a_module_that_fails_is_named_with_its_line() {
    let cases = [
        ("\nlocal x = = 1", 2, "Expected identifier"),
        ("\n\nerror('broken')", 3, "broken"),
        ("return function(p)\n  p.size = sqr(2)\nend", 2, "unknown global 'sqr'"),
        ("\nrequire('other')", 1, "cycle"),
    ];
    for (module, line, words) in cases {
        let folder = Folder::with_script("fx.emitter { rate = 60, init = require('lib.part') }");
        let (part, other) =
            (folder.write("lib/part.lua", module), folder.write("other.lua", "require('lib.part')"));
        let fault = open(&folder, "main.lua").unwrap_err();
        let file = if words == "cycle" { other } else { part };
        assert!(
            (fault.file().map(std::path::Path::new), fault.line()) == (Some(&*file), Some(line))
                && fault.message().contains(words),
            "{fault}"
        );
    }
}

#[test]
fn a_damaged_file_is_refused_by_name() {
    let large = format!("fx.emitter {{}} --{}", " ".repeat(4 << 20));
    let cases: [(&str, &[u8], FaultKind, &str); _] = [
        ("main.lua", b"", FaultKind::Script, "no emitter or object"),
        ("main.lua", b"fx.emitter {}\n\0 error('hidden')", FaultKind::File, "NUL"),
        ("main.lua", b"\x06\x03\x01\x05print", FaultKind::Script, "main.lua:1"),
        ("main.lua", b"\x1bLuaQ\x01\x04\x08", FaultKind::Script, "main.lua:1"),
        ("main.lua", b"fx.emitter { rate = 1, init = function(p) p.si", FaultKind::Script, "main.lua:1"),
        ("main.lua", large.as_bytes(), FaultKind::Limit, "4 MiB"),
        ("picture.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR", FaultKind::File, "picture.png"),
        ("model.obj", b"v 0 0 0\nf 1 2 3\n", FaultKind::File, "model.obj"),
        ("model.glb", b"glTF\x02\0\0\0\xff\xff\xff\xff", FaultKind::File, "model.glb"),
    ];
    for (name, bytes, kind, words) in cases {
        let field = if name.ends_with("png") { "sprite = " } else { "mesh = mesh.load" };
        let folder = Folder::with_script(&format!("fx.emitter {{ {field} '{name}' }}"));
        folder.write(name, bytes);
        let fault = open(&folder, "main.lua").unwrap_err();
        assert!(fault.kind() == kind && fault.to_string().contains(words), "{fault:?}");
    }
}

#[test]
fn an_assets_path_is_from_the_main_script_even_in_a_module() {
    let folder = Folder::with_script(
        "fx.emitter { name = 'e' }:emit(1, { position = require('lib.model'):vertex(2) })",
    );
    folder.write("lib/model.lua", "return mesh.load('art/wedge.obj', { center = true })");
    folder.write("art/wedge.obj", "v 0 0 0\nv 4 0 0\nv 0 2 0\nf 1 2 3\n");
    assert_eq!(numbers(&open(&folder, "main.lua").unwrap(), "e", "position"), [2.0, -1.0, 0.0]);
}
