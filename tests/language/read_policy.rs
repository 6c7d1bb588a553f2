//! A script, and a model that it loads, read only the files that the manual says that they may.

use ennead::{Effect, Fault, FaultKind, Options, Source};
use serde_json::json;

use crate::common::Folder;
use crate::{modes, numbers, try_run};

const OUTSIDE_THE_MODEL: &str = "outside the model's folder";
const CONFINED: &str = "outside the script's folder (--confine)";
const WEDGE: &str = "v 0 0 0\nv 4 0 0\nv 0 2 0\nf 1 2 3\n";

/// A triangle whose corners are the first three bytes of the file at `uri`.
fn model(uri: &str) -> String {
    let corners = format!("data:application/octet-stream;base64,{}", "AAAA".repeat(1024));
    let model = json!({
        "asset": { "version": "2.0" },
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "indices": 1 }] }],
        "accessors": [
            { "bufferView": 0, "componentType": 5126, "count": 256, "type": "VEC3", "min": [0, 0, 0], "max": [0, 0, 0] },
            { "bufferView": 1, "componentType": 5121, "count": 3, "type": "SCALAR" },
        ],
        "bufferViews": [{ "buffer": 0, "byteLength": 3072 }, { "buffer": 1, "byteLength": 3 }],
        "buffers": [{ "byteLength": 3072, "uri": corners }, { "byteLength": 3, "uri": uri }],
        "images": [{ "uri": "../../outside/never opened.txt" }],
    });
    model.to_string()
}

const READS_THE_MODEL: &str = "local a, b, c = mesh.load('art/model.gltf'):triangle(1)
    assert(string.char(a - 1, b - 1, c - 1) == 'abc')";

/// The script is `effect/main.lua`, and files of every sort lie around it.
fn layout(script: &str) -> Folder {
    let folder = Folder::empty();
    folder.write("effect/main.lua", format!("fx.emitter {{}}\n{script}"));
    for place in ["effect", "effect/art", "effect/art/deep", "effect/art2", "effect2", "outside"] {
        for name in ["text.txt", "data.bin", "DATA.PNG", "bin"] {
            folder.write(&format!("{place}/{name}"), "abc");
        }
        folder.write(&format!("{place}/lib.lua"), "return 1");
        folder.write(&format!("{place}/wedge.obj"), WEDGE);
        image::RgbaImage::new(1, 1).save(folder.path(&format!("{place}/dot.png"))).unwrap();
    }
    folder
}

fn source(folder: &Folder) -> Source {
    Source::file(folder.path("effect/main.lua"))
}

fn confined(folder: &Folder, allow: &[&str]) -> Options {
    let [mut options, _] = modes();
    (options.confine, options.allow) = (true, allow.iter().map(|name| folder.path(name)).collect());
    options
}

fn open(folder: &Folder, options: &Options) -> Result<Effect, Fault> {
    try_run(source(folder), options, 0.1)
}

#[track_caller]
fn assert_refused<T>(outcome: Result<T, Fault>, words: &str) {
    let fault = outcome.err().unwrap_or_else(|| panic!("it was read, and should be {words}"));
    assert!(fault.message().contains(words), "{fault}");
    assert_eq!((fault.kind(), fault.line()), (FaultKind::File, Some(2)), "{fault}");
}

#[test]
fn a_model_reaches_past_its_folder_only_for_buffers_and_images() {
    let folder = layout(READS_THE_MODEL);
    let open_with = |uri: &str| {
        folder.write("effect/art/model.gltf", model(uri));
        open(&folder, &modes()[0])
    };
    let absolute = |name| folder.path(name).display().to_string();
    for uri in ["text.txt", "deep/bin", "../art/text.txt", "../data.bin", "../../outside/DATA.PNG"] {
        open_with(uri).unwrap();
    }
    open_with(&absolute("effect/art/text.txt")).unwrap();
    for uri in [
        "../../outside/text.txt",
        "../text.txt",
        "../bin",
        "../art2/text.txt",
        "../main.lua",
        "../missing.txt",
        "deep/../../text.txt",
        "%2e%2e%2Ftext%2Etxt",
        &absolute("outside/text.txt"),
    ] {
        assert_refused(open_with(uri), OUTSIDE_THE_MODEL);
    }
    for uri in ["missing.txt", "../missing.bin", "../data.bin%00.txt.bin"] {
        assert_refused(open_with(uri), "cannot read");
    }
    // Windows takes `..` back without looking for the folder before it.
    let words = if cfg!(windows) { OUTSIDE_THE_MODEL } else { "cannot read" };
    assert_refused(open_with("missing/../../text.txt"), words);
    assert_refused(open_with(&"a/".repeat(3000)), "longer than 4096 bytes");
}

#[test]
fn a_file_that_the_script_has_read_is_still_closed_to_a_model() {
    let folder = layout(&format!("pcall(mesh.load, 'art/../text.txt') {READS_THE_MODEL}"));
    folder.write("effect/art/model.gltf", model("../text.txt"));
    assert_refused(open(&folder, &modes()[0]), OUTSIDE_THE_MODEL);
}

#[test]
fn the_materials_of_an_obj_are_not_read() {
    let folder = layout("mesh.load('lit.obj')");
    folder.write("effect/lit.obj", format!("mtllib ../outside/text.txt\nusemtl abc\n{WEDGE}"));
    let mut effect = open(&folder, &modes()[0]).unwrap();
    folder.write("outside/text.txt", "changed");
    assert!(!effect.reload().unwrap());
}

/// Each way to read a file from `place`, which is relative to the script.
fn reads(place: &str) -> [String; 4] {
    [
        format!("require('./{place}/lib')"),
        format!("mesh.load('{place}/wedge.obj')"),
        format!("fx.emitter {{ sprite = '{place}/dot.png' }}"),
        format!("fx.run(function() mesh.load('{place}/wedge.obj') end)"),
    ]
}

#[test]
fn a_confined_script_reads_only_its_own_folder_and_those_allowed() {
    for script in ["art", "../effect", "art/deep/../.."].into_iter().flat_map(reads) {
        let folder = layout(&script);
        open(&folder, &confined(&folder, &[])).unwrap();
    }
    for script in ["../outside", "../effect2", "art/../../outside"].into_iter().flat_map(reads) {
        let folder = layout(&script);
        open(&folder, &modes()[0]).unwrap();
        open(&folder, &confined(&folder, &["effect2", "outside"])).unwrap();
        assert_refused(open(&folder, &confined(&folder, &[])), CONFINED);
        assert_refused(open(&folder, &confined(&folder, &["missing", "effect/art"])), CONFINED);
    }
}

#[test]
fn a_refusal_does_not_tell_whether_the_file_exists() {
    for script in reads("../missing") {
        let folder = layout(&script);
        assert_refused(open(&folder, &confined(&folder, &[])), CONFINED);
    }
    for script in reads("missing") {
        let folder = layout(&script);
        assert_refused(open(&folder, &confined(&folder, &[])), "cannot ");
    }
}

#[test]
fn a_confined_models_buffer_is_confined_even_if_another_run_has_read_it() {
    let folder = layout(READS_THE_MODEL);
    folder.write("effect/art/model.gltf", model("../../outside/data.bin"));
    let source = source(&folder);
    let _free = try_run(source.clone(), &modes()[0], 0.0).unwrap();
    assert_refused(try_run(source.clone(), &confined(&folder, &[]), 0.0), CONFINED);
    try_run(source, &confined(&folder, &["outside"]), 0.0).unwrap();
}

#[test]
fn a_script_stays_confined_through_reloads() {
    let folder = layout("");
    let mut effect = open(&folder, &confined(&folder, &[])).unwrap();
    for script in &reads("../outside")[..3] {
        let script = format!("fx.emitter {{}}\n{script}");
        let path = folder.write("effect/main.lua", &script);
        assert_refused(effect.reload(), CONFINED);
        assert_refused(effect.reload_from(Source::file(&path)), CONFINED);
        assert_refused(effect.reload_from(Source::text(&path, &script)), CONFINED);
    }
}

#[cfg(unix)]
mod links {
    use super::*;

    fn link(folder: &Folder, name: &str, target: &str) {
        let _ = std::fs::remove_file(folder.path(name));
        std::os::unix::fs::symlink(folder.path(target), folder.path(name)).unwrap();
    }

    #[test]
    fn a_models_file_is_judged_by_where_it_leads() {
        let folder = layout(READS_THE_MODEL);
        link(&folder, "effect/art/door", "outside");
        link(&folder, "effect/art/disguised.bin", "outside/text.txt");
        link(&folder, "effect/art/shared", "outside/data.bin");
        for uri in ["door/text.txt", "door/../effect2/text.txt", "disguised.bin"] {
            folder.write("effect/art/model.gltf", model(uri));
            assert_refused(open(&folder, &modes()[0]), OUTSIDE_THE_MODEL);
        }
        folder.write("effect/art/model.gltf", model("shared"));
        open(&folder, &modes()[0]).unwrap();
    }

    #[test]
    fn confinement_follows_links_at_every_load() {
        for script in &reads("door")[..3] {
            let folder = layout(script);
            link(&folder, "effect/door", "effect/art");
            let mut effect = open(&folder, &confined(&folder, &[])).unwrap();
            for target in ["outside", "missing"] {
                link(&folder, "effect/door", target);
                assert_refused(open(&folder, &confined(&folder, &[])), CONFINED);
            }
            link(&folder, "effect/door", "outside");
            assert_refused(effect.reload(), CONFINED);

            link(&folder, "allowed", "outside");
            link(&folder, "linked", "effect");
            link(&folder, "linked.lua", "effect/main.lua");
            for main in ["linked/main.lua", "linked.lua"] {
                try_run(Source::file(folder.path(main)), &confined(&folder, &["allowed"]), 0.1).unwrap();
            }
        }
    }
}

#[test]
fn fx_path_is_beside_the_module_that_calls_it() {
    for (module, width) in [("lib/deep/part", 6.0), ("../common/part", 8.0), ("part", 2.0)] {
        let folder = Folder::empty();
        let script = format!(
            "local e, part = fx.emitter {{ name = 'e' }}, require('./{module}')
            e:emit(1, {{ position = mesh.load(part()):vertex(2) }})
            e:emit(1, {{ position = mesh.load(fx.path('wedge.obj')):vertex(2) }})"
        );
        folder.write("effect/main.lua", script);
        folder.write("effect/wedge.obj", WEDGE);
        let path =
            folder.write(&format!("effect/{module}.lua"), "return function() return fx.path('own.obj') end");
        std::fs::write(path.with_file_name("own.obj"), WEDGE.replace('4', &width.to_string())).unwrap();
        let effect = open(&folder, &modes()[0]).unwrap();
        assert_eq!(numbers(&effect, "e", "position"), [width, 0.0, 0.0, 4.0, 0.0, 0.0]);

        for (here, main) in [("", "effect/main.lua"), ("effect", "main.lua"), ("effect", "./main.lua")] {
            let mut command = folder.command(&["sim", main, "--time", "0.1"]);
            let state = crate::common::Outcome::of(command.current_dir(folder.path(here))).json();
            assert_eq!(crate::common::particles(&state, "e")[0]["position"][0], f64::from(width), "{main}");
        }
    }
}
