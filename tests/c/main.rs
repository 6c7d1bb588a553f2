//! The built C libraries show only their own symbols, and work inside C programs.
//!
//! `src/capi/build.sh --debug` builds them. What each function does is tested in `src/capi/tests`.
#![cfg(target_os = "linux")]

#[path = "../common/mod.rs"]
mod common;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;

use common::{Folder, Outcome};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

fn library(name: &str) -> PathBuf {
    let path = Path::new(env!("CARGO_BIN_EXE_ennead")).with_file_name("c").join(name);
    assert!(path.is_file(), "{} is missing; src/capi/build.sh builds it", path.display());
    path
}

fn read(name: &str) -> String {
    std::fs::read_to_string(Path::new(ROOT).join(name)).unwrap()
}

/// Compiles `source` with `compiler`, which may name flags too, and gives what the program prints.
fn run(compiler: &str, source: &str, library: Option<PathBuf>, arguments: &[PathBuf]) -> String {
    let folder = Folder::empty();
    let (mut words, program) = (compiler.split(' '), folder.path("program"));
    let mut build = Command::new(words.next().unwrap());
    build.args(words).args(["-Wall", "-Wextra", "-Werror", "-I", &format!("{ROOT}/include")]);
    build.arg(folder.write("main.c", source)).args(["-x", "none"]).args(&library).arg("-o").arg(&program);
    Outcome::of(build.args(["-lstdc++", "-lm", "-lpthread", "-ldl"])).success();
    let folders = library.as_deref().and_then(Path::parent).map(|folder| ("LD_LIBRARY_PATH", folder));
    Outcome::of(Command::new(program).args(arguments).envs(folders)).success().stdout
}

#[test]
#[ignore = "needs the C library"]
fn both_libraries_export_the_headers_functions_and_nothing_else() {
    let header = read("include/ennead.h");
    let declarations = header.lines().filter(|line| line.starts_with(char::is_alphabetic));
    let names =
        declarations.filter_map(|line| line.split("/*").next()?.split_once('(')?.0.rsplit([' ', '*']).next());
    let declared: BTreeSet<&str> = names.collect();
    assert!(declared.contains("ennead_play"));

    for (name, table) in [("libennead.so", "--dynamic"), ("libennead.a", "--extern-only")] {
        let mut nm = Command::new("nm");
        let symbols =
            Outcome::of(nm.args([table, "--defined-only", "--format=just-symbols"]).arg(library(name)));
        assert_eq!(symbols.success().stdout.lines().collect::<BTreeSet<_>>(), declared, "{name}");
    }
}

#[test]
#[ignore = "needs the C library"]
fn a_host_keeps_its_own_lua_and_its_own_exceptions() {
    for name in ["libennead.so", "libennead.a"] {
        let printed = run("c++ -x c++ -rdynamic", include_str!("own_lua.cpp"), Some(library(name)), &[]);
        assert_eq!(printed, "own 7\ncaught main.lua:2: on purpose\n", "{name}");
    }
}

#[test]
#[ignore = "needs the C library"]
fn the_shared_library_can_be_unloaded_and_loaded_again() {
    let folder = Folder::with_script("fx.emitter { rate = 60, init = { lifetime = 9 } }");
    let printed =
        run("cc", include_str!("unloading.c"), None, &[library("libennead.so"), folder.path("main.lua")]);
    assert_eq!(printed, "30 particles, unloaded\n".repeat(3));
}

#[test]
#[ignore = "needs the C library"]
fn the_manuals_program_draws() {
    let page = read("docs/c.md");
    let (source, _) = page.split_once("```c\n").unwrap().1.split_once("```").unwrap();
    let printed = run("cc -std=c99 -pedantic", source, Some(library("libennead.a")), &[]);
    assert!(
        printed.lines().count() > 0 && printed.lines().all(|line| line.starts_with("draw ")),
        "{printed}"
    );
}
