//! The header declares what the code defines: the same functions, types, fields and constants, and no others.
//!
//! `cbindgen` writes the code's side. Equal declarations give equal layouts, since every struct is `repr(C)`.

use std::collections::BTreeSet;
use std::process::Command;

const HEADER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/include/ennead.h");

/// The records that the host reads straight from a draw list, with their names in C.
const RECORDS: [(&str, &str); 5] = [
    ("Vertex", "ennead_vertex"),
    ("Sprite", "ennead_sprite"),
    ("MeshVertex", "ennead_mesh_vertex"),
    ("MeshInstance", "ennead_mesh_instance"),
    ("PixelVertex", "ennead_pixel_vertex"),
];

fn generated() -> String {
    let mut config = cbindgen::Config::default();
    (config.language, config.style) = (cbindgen::Language::C, cbindgen::Style::Type);
    (config.documentation, config.usize_is_size_t, config.no_includes) = (false, true, true);
    config.export.rename = RECORDS.map(|(rust, c)| (rust.to_owned(), c.to_owned())).into();
    let builder = cbindgen::Builder::new().with_config(config);
    let source = |name| format!("{}/src/{name}", env!("CARGO_MANIFEST_DIR"));
    let bindings = builder.with_src(source("capi/mod.rs")).with_src(source("draw/vertex.rs")).generate();
    let mut text = Vec::new();
    bindings.unwrap().write(&mut text);
    String::from_utf8(text).unwrap()
}

/// Words and marks, with one space between them.
fn spaced(text: &str) -> String {
    let pad = |c: char| if c.is_alphanumeric() || c == '_' { c.to_string() } else { format!(" {c} ") };
    text.chars().map(pad).collect::<String>().split_whitespace().collect::<Vec<_>>().join(" ")
}

/// Each declaration in one form. A constant is `NAME = value`, whether it was in an enum or a `#define`.
fn declarations(header: &str) -> BTreeSet<String> {
    let parts = header.split("/*").enumerate();
    let code: String =
        parts.map(|(at, part)| if at == 0 { part } else { part.split_once("*/").unwrap().1 }).collect();
    let (mut found, mut rest, mut is_cpp) = (BTreeSet::new(), String::new(), false);
    for line in code.lines() {
        match line.split_whitespace().collect::<Vec<_>>()[..] {
            ["#define", name, value] => _ = found.insert(spaced(&format!("{name} = {value}"))),
            ["#ifdef", "__cplusplus"] => is_cpp = true,
            _ if line.starts_with('#') => is_cpp = false,
            _ if is_cpp => {}
            _ => rest += &format!("{line}\n"),
        }
    }
    let mut depth = 0;
    let ends = |c: char| {
        depth += i32::from(c == '{') - i32::from(c == '}');
        c == ';' && depth == 0
    };
    for declaration in rest.split(ends).map(spaced).filter(|declaration| !declaration.is_empty()) {
        match declaration.split_once('{') {
            Some(("enum ", constants)) => {
                found.extend(constants.trim_end_matches('}').split(',').map(spaced))
            }
            // A struct's tag repeats its name.
            Some((start, fields)) if start.starts_with("typedef struct") => {
                _ = found.insert(format!("struct {{{fields}"))
            }
            _ => _ = found.insert(declaration),
        }
    }
    found
}

#[test]
fn the_header_and_the_code_declare_the_same() {
    let (header, code) =
        (declarations(&std::fs::read_to_string(HEADER).unwrap()), declarations(&generated()));
    assert!(
        header.contains("ennead_status ennead_step ( ennead_stage stage )")
            && header.contains("ENNEAD_OK = 0")
    );
    let (only_header, only_code): (Vec<_>, Vec<_>) =
        (header.difference(&code).collect(), code.difference(&header).collect());
    assert!(header == code, "only in the header: {only_header:#?}\nonly in the code: {only_code:#?}");
}

/// Hosts have these sizes built in. A new field must take the place of part of `reserved`.
#[test]
#[cfg(target_pointer_width = "64")]
fn structs_keep_their_released_sizes() {
    let sizes = [
        ("error", 8 + 4 * 8 + 32),
        ("options", 32 + 6 * 8 + 64),
        ("value", 32 + 2 * 8),
        ("play_def", 32 + 5 * 8 + 64),
        ("event", 5 * 8 + 40 + 8 + 32),
        ("view", 64 + 8 + 64),
        ("vertex", 9 * 4),
        ("sprite", 17 * 4),
        ("mesh_vertex", 12 * 4),
        ("mesh_instance", 22 * 4),
        ("pixel_vertex", 7 * 4),
        ("image", 3 * 8 + 32),
        ("mesh", 5 * 8 + 32),
        ("pixel", 7 * 8 + 32),
        ("batch", 11 * 8 + 32),
        ("draw_list", 18 * 8 + 64),
    ];
    let check = |(name, size)| format!("static_assert(sizeof(ennead_{name}) == {size}, \"{name}\");\n");
    assert_compiles("c++", "c++", "c++11", &sizes.map(check).concat());
}

#[test]
fn the_header_is_clean_c_and_cpp() {
    assert_compiles("cc", "c", "c99", "");
    assert_compiles("c++", "c++", "c++17", "");
}

fn assert_compiles(compiler: &str, language: &str, standard: &str, after_header: &str) {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, format!("#include \"{HEADER}\"\n{after_header}")).unwrap();
    let mut command = Command::new(compiler);
    command.args(["-Wall", "-Wextra", "-Werror", "-pedantic", "-fsyntax-only", &format!("-std={standard}")]);
    let output = command.args(["-x", language]).arg(file.path()).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}
