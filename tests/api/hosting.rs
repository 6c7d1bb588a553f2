//! A host can give an effect its files from memory, and do without history and watching.

use std::time::Duration;

use ennead::{Effect, Fault, FaultKind, MemoryFiles, Options, Source};

use crate::common::Folder;
use crate::{fingerprint, numbers};

fn memory(files: &[(&str, &str)]) -> MemoryFiles {
    let memory = MemoryFiles::new();
    files.iter().for_each(|(name, text)| memory.insert(name, *text));
    memory
}

fn open(name: &str, files: &MemoryFiles) -> Result<Effect, Fault> {
    Effect::load(Source::memory(name, files), Options::default())
}

/// One lasting particle in each step, whose size is `size`.
fn sized(size: &str) -> String {
    format!("fx.emitter {{ name = 'e', rate = 60, init = {{ lifetime = 100, size = {size} }} }}")
}

fn newest_size(effect: &mut Effect) -> f32 {
    effect.step().unwrap();
    *numbers(effect, "size").last().unwrap()
}

fn png(width: u32, height: u32) -> Vec<u8> {
    let mut bytes = Vec::new();
    let pixels = vec![255; (width * height) as usize];
    png::Encoder::new(&mut bytes, width, height).write_header().unwrap().write_image_data(&pixels).unwrap();
    bytes
}

#[test]
fn every_kind_of_file_comes_from_memory_as_it_would_from_disk() {
    let script = "
        local image = fx.image('./a/../ring.png')
        local word = fx.text('A', { font = '../fonts/mono.ttf' })
        local model = mesh.load('models/flat.obj', { materials = true })
        local rows = fx.data('rows.csv')
        local shared = require('../lib/shared')
        fx.emitter { name = 'e', bursts = { { count = 20 } }, init = { shape.mesh { mesh = model }, lifetime = 100,
          size = image.width + 10 * rows[2].n + 100 * shared.height + 1000 * word.width } }";
    let files: [(&str, Vec<u8>); 9] = [
        ("fx/main.lua", script.into()),
        ("fx/ring.png", png(3, 1)),
        ("fx/a/unused", Vec::new()),
        ("fx/rows.csv", "n\n1\n2\n".into()),
        ("fx/models/flat.obj", "mtllib flat.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nusemtl red\nf 1 2 3\n".into()),
        ("fx/models/flat.mtl", "newmtl red\nKd 1 0 0\n".into()),
        ("lib/shared.lua", "return fx.image(fx.path('tall.png'))".into()),
        ("lib/tall.png", png(1, 5)),
        ("fonts/mono.ttf", dejavu::sans_mono::regular().into()),
    ];
    let (folder, memory) = (Folder::empty(), MemoryFiles::new());
    for (name, bytes) in files {
        folder.write(name, &bytes);
        memory.insert(name, bytes);
    }
    let mut on_disk = Effect::open(folder.path("fx/main.lua")).unwrap();
    on_disk.step().unwrap();
    for name in ["fx/main.lua", "./fx/../fx/main.lua", "/fx/main.lua"] {
        let mut options = Options::default();
        options.on_message = std::sync::Arc::new(|message| panic!("{message:?}"));
        let mut effect = Effect::load(Source::memory(name, &memory), options).unwrap();
        assert_eq!(newest_size(&mut effect) % 1000.0, 3.0 + 10.0 * 2.0 + 100.0 * 5.0);
        assert_eq!(fingerprint(&effect), fingerprint(&on_disk));
    }
}

#[test]
fn a_file_that_memory_lacks_is_missing_even_if_the_disk_has_it() {
    let folder = Folder::with_script(&sized("1"));
    let (main, image) = (folder.path("main.lua"), folder.write("ring.png", png(1, 1)));
    folder.write("module.lua", "return 1");
    let files = MemoryFiles::new();
    let failure = || open(main.to_str().unwrap(), &files).unwrap_err();
    assert_eq!(failure().kind(), FaultKind::File);
    assert!(failure().message().ends_with("main.lua: no file in memory has that name"), "{}", failure());

    files.insert(&main, "\nfx.image('ring.png')");
    assert_eq!((failure().kind(), failure().line()), (FaultKind::File, Some(2)));
    assert!(failure().message().contains(&format!("cannot read {}", image.display())), "{}", failure());

    files.insert(&main, "require('module')");
    assert!(failure().message().contains("cannot find module 'module'"), "{}", failure());
}

#[test]
fn the_rules_of_reading_hold_in_memory() {
    let files = memory(&[("secret.csv", "n\n7\n"), ("../above.lua", "return 1"), ("lib.lua", "return 2")]);
    let load = |name: &str, size: &str, confine: bool, allow: &[&str]| {
        files.insert(name, sized(size));
        let mut options = Options::default();
        (options.confine, options.allow) = (confine, allow.iter().map(Into::into).collect());
        Effect::load(Source::memory(name, &files), options).map(|mut effect| newest_size(&mut effect))
    };
    let is_refused = |outcome: Result<f32, Fault>| outcome.unwrap_err().message().contains("may not read");
    let (data, module) = ("fx.data('../secret.csv')[1].n", "require('../lib')");
    assert!(is_refused(load("fx/main.lua", data, false, &[])));
    assert_eq!(load("fx/main.lua", data, false, &["."]), Ok(7.0));
    assert_eq!(load("fx/main.lua", module, false, &[]), Ok(2.0));
    assert!(is_refused(load("fx/main.lua", module, true, &[])));
    assert!(is_refused(load("main.lua", "require('../above')", true, &[])));
}

#[test]
fn a_change_in_memory_is_a_save() {
    for reload in [Effect::reload, Effect::reload_if_saved] {
        let files = memory(&[("main.lua", &sized("require('size')")), ("size.lua", "return 1")]);
        let mut effect = open("main.lua", &files).unwrap();
        files.insert("unrelated.lua", "return 9");
        assert_eq!(reload(&mut effect), Ok(false));

        files.insert("./size.lua", "return 2");
        assert_eq!((reload(&mut effect), newest_size(&mut effect)), (Ok(true), 2.0));

        assert!(files.remove("size.lua") && !files.remove("size.lua"));
        assert_eq!(reload(&mut effect).unwrap_err().kind(), FaultKind::File);
        assert_eq!((reload(&mut effect), newest_size(&mut effect)), (Ok(false), 2.0));

        files.insert("size.lua", "return 3");
        assert_eq!((reload(&mut effect), newest_size(&mut effect)), (Ok(true), 3.0));

        let others = memory(&[("other.lua", &sized("4"))]);
        effect.reload_from(Source::memory("other.lua", &others)).unwrap();
        assert_eq!(newest_size(&mut effect), 4.0);
        others.insert("other.lua", sized("5"));
        assert_eq!((reload(&mut effect), newest_size(&mut effect)), (Ok(true), 5.0));
    }
}

#[test]
fn without_watching_only_an_asked_for_reload_sees_a_save() {
    let folder = Folder::with_script(&sized("1"));
    let mut options = Options::default();
    options.watch = false;
    let mut effect = Effect::load(Source::file(folder.path("main.lua")), options).unwrap();
    folder.write("main.lua", sized("2"));
    for _ in 0..20 {
        assert_eq!(effect.reload_if_saved(), Ok(false));
        std::thread::sleep(Duration::from_millis(10));
    }
    assert_eq!((effect.reload(), newest_size(&mut effect)), (Ok(true), 2.0));
}

fn without_history(script: &str) -> Effect {
    let mut options = Options::default();
    options.history = false;
    Effect::load(Source::text("main.lua", script), options).unwrap()
}

#[test]
fn without_history_a_seek_goes_only_forward() {
    let mut effect = without_history(&sized("1"));
    effect.seek(0.5).unwrap();
    let fault = effect.seek(0.25).unwrap_err();
    assert_eq!(fault.kind(), FaultKind::Argument);
    assert!(fault.message().contains("`history` is off"), "{fault}");
    assert_eq!((effect.time(), numbers(&effect, "size").len()), (0.5, 30));
    effect.restart().unwrap();
    effect.seek(0.25).unwrap();
    assert_eq!(numbers(&effect, "size").len(), 15);
}

#[test]
fn without_history_a_replay_has_the_present_parameters_and_no_events() {
    let script = "
        fx.scene { reload = 'replay' }
        local params = fx.params { size = 1 }
        local e = fx.emitter { name = 'e', rate = 60, init = { lifetime = 100, function(p) p.size = params.size end } }
        fx.on('hit', function() e:emit(100) end)";
    let mut effect = without_history(script);
    effect.advance(0.25).unwrap();
    effect.set_parameter("size", 2).unwrap();
    effect.send("hit", &[]).unwrap();
    effect.advance(0.25).unwrap();
    assert_eq!(numbers(&effect, "size").len(), 30 + 100);
    effect.reload_from(Source::text("main.lua", script)).unwrap();
    assert_eq!(numbers(&effect, "size"), [2.0; 30]);
}
