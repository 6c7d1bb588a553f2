//! The annotations for editors name all that a script can use, and nothing else.

use std::collections::{BTreeMap, BTreeSet};

use ennead::Message;

use crate::{entries, listen, modes, run, text, try_all, try_run};

const ANNOTATIONS: &str = include_str!("../../src/script/lua/annotations.lua");
const LUAU: &str = include_str!("../../src/script/lua/luau_annotations.lua");

/// What the language server knows without us: the libraries of Lua 5.1's manual that `.luarc.json` leaves on.
const LUA_5_1: [(&str, &str); 4] = [
    ("coroutine", "create resume running status wrap yield"),
    (
        "math",
        "abs acos asin atan atan2 ceil cos cosh deg exp floor fmod frexp huge ldexp log log10 max min modf pi pow \
        rad random randomseed sin sinh sqrt tan tanh",
    ),
    ("string", "byte char find format gmatch gsub len lower match rep reverse sub upper"),
    ("table", "concat foreach foreachi getn insert maxn remove sort"),
];

/// The members of each class and global table, and under `_G` the globals.
type Api = BTreeMap<String, BTreeSet<String>>;

fn word(text: &str) -> &str {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap()
}

fn annotated() -> Api {
    let (mut api, mut class, mut parents) = (Api::new(), "", Vec::new());
    let mut tables = BTreeMap::new();
    let mut add = |owner: &str, member: &str| api.entry(owner.into()).or_default().insert(member.into());
    let mut above = "";
    for line in ANNOTATIONS.lines() {
        if let Some(rest) = line.strip_prefix("---@class ") {
            class = word(rest);
            parents.extend(rest.split_once(": ").map(|(_, parent)| (class, parent)));
        } else if let Some(field) =
            line.strip_prefix("---@field ").map(word).filter(|field| !field.is_empty())
        {
            add(class, field);
        } else if let Some(local) = line.strip_prefix("local ") {
            tables.insert(word(local), class);
        } else if let Some(global) = line.strip_suffix(" = {}") {
            add("_G", global);
            tables.insert(global, if above.starts_with("---@field") { class } else { global });
        } else if let Some(path) = line.strip_prefix("function ") {
            match path.split('(').next().unwrap().split_once(['.', ':']) {
                Some((table, name)) => add(tables[table], name),
                None => add("_G", word(path)),
            };
        }
        above = line;
    }
    for (child, parent) in &parents {
        let inherited = api[*parent].clone();
        api.entry(child.to_string()).or_default().extend(inherited);
    }
    // These are only ever inherited.
    api.retain(|class, _| {
        !["SharedFields", "ShapeFields", "ColliderFields", "StrandFields"].contains(&class.as_str())
    });
    api
}

/// A script cannot list an API's fields, only try them. Any field's name is spelt in its source.
fn possible_names() -> BTreeSet<String> {
    let folders =
        ["script/api", "script/declare", "script/parts", "script/raw", "script/lua", "particles", "sim"];
    let mut paths = Vec::from_iter(folders.iter().flat_map(|folder| entries(format!("src/{folder}"))));
    let mut names = BTreeSet::new();
    while let Some(path) = paths.pop() {
        if path.is_dir() {
            paths.extend(entries(path));
            continue;
        }
        let text = std::fs::read_to_string(&path).unwrap();
        if path.extension().is_some_and(|extension| extension == "lua") {
            let declaring = text.lines().filter(|line| line.contains("{ \""));
            names.extend(
                declaring.flat_map(|line| line.split([' ', '.'])).map(|piece| word(piece).to_owned()),
            );
        } else {
            names.extend(text.split('"').filter(|piece| word(piece) == *piece).map(str::to_owned));
        }
    }
    names.retain(|name| name.starts_with(char::is_lowercase));
    names
}

#[test]
fn the_annotations_match_the_api() {
    let (annotated, mut names) = (annotated(), possible_names());
    names.extend(annotated.values().flatten().filter(|name| !name.contains('_')).cloned());
    let names = names.into_iter().collect::<Vec<_>>().join(" ");
    let [mut options, _] = modes();
    let heard = listen(&mut options);
    run(&format!("local names = ('{names}'):split(' ') {}", include_str!("annotations.lua")), &options, 0.1);

    let mut real = Api::new();
    for message in heard.lock().unwrap().iter() {
        let Message::Print(line) = message else { panic!("{message:?}") };
        let (class, member) = line.split_once('\t').unwrap();
        real.entry(class.into()).or_default().insert(member.into());
    }
    // Only a pixel has an `f`, and it cannot print.
    let has = |name: &&str| {
        try_run(
            text(&format!("fx.object {{ pixel = function(p, f) return f['{name}'] end }}")),
            &options,
            0.0,
        )
        .is_ok()
    };
    real.insert("Fragment".into(), names.split(' ').filter(has).map(str::to_owned).collect());
    try_all(real.keys().chain(annotated.keys()).collect::<BTreeSet<_>>(), |class| {
        let [real, annotated] = [&real, &annotated].map(|api| api.get(class).cloned().unwrap_or_default());
        let (missing, extra) = (&real - &annotated, &annotated - &real);
        (real == annotated)
            .then_some(())
            .ok_or(format!("{class}: not annotated: {missing:?}; not real: {extra:?}"))
    });
}

#[test]
fn every_name_of_luaus_is_annotated_and_no_other() {
    let declared = LUAU.lines().filter_map(|line| match line.strip_prefix("function ") {
        Some(function) => function.split('(').next(),
        None => line.strip_suffix(" = {}").or(line.strip_suffix(" = nil")),
    });
    let mut annotated: BTreeSet<String> = declared.map(str::to_owned).collect();
    for (library, names) in LUA_5_1 {
        annotated.extend(names.split(' ').map(|name| format!("{library}.{name}")).chain([library.into()]));
    }

    let [mut options, _] = modes();
    let (heard, ours) = (listen(&mut options), &self::annotated()["_G"]);
    let list = "fx.emitter {}
        for global, value in _G do
          print(global)
          for name in type(value) == 'table' and global ~= '_G' and value or {} do print(`{global}.{name}`) end
        end";
    run(list, &options, 0.0);
    let path = |message: &Message| match message {
        Message::Print(path) => (!ours.contains(word(path))).then(|| path.clone()),
        _ => panic!("{message:?}"),
    };
    let real: BTreeSet<String> = heard.lock().unwrap().iter().filter_map(path).collect();
    assert!(real == annotated, "not annotated: {:?}; not real: {:?}", &real - &annotated, &annotated - &real);
}

#[test]
fn the_annotations_are_lua_with_words_for_every_function() {
    let all = [ANNOTATIONS, LUAU].concat();
    run(&format!("fx.emitter {{}} local function unused() {all}\nend"), &modes()[0], 0.0);
    try_all(all.split("\n\n").filter(|entry| entry.contains("\nfunction ")), |entry| {
        (entry.starts_with("---") && !entry.starts_with("---@")).then_some(()).ok_or(entry.to_owned())
    });
}
