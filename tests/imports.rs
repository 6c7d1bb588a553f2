//! No modules import each other in a circle: not the folders of `src/`, nor the files and folders inside any.
//!
//! A path counts as a use of the file that defines what it names, so a `mod.rs` that only passes
//! a name on is no part of a circle.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

/// The names that lead from the crate's root to a module or an item.
type Names = Vec<String>;

/// Words, `::` and single marks, without comments, strings and the module of tests at the file's end.
fn tokens(text: &str) -> Vec<&str> {
    let mut rest = text.split("#[cfg(test)]\nmod tests {").next().unwrap().trim_start();
    let mut found = Vec::new();
    while let Some(first) = rest.chars().next() {
        let is_word = |c: char| c.is_alphanumeric() || c == '_';
        let length = match first {
            '/' if rest.starts_with("//") => rest.find('\n').unwrap_or(rest.len()),
            'r' if rest.starts_with("r#\"") => rest.find("\"#").unwrap() + 2,
            '\'' if rest.starts_with("'\"'") => 3,
            '"' => {
                let mut escaped = false;
                let ends = |c: char| {
                    let is_end = c == '"' && !escaped;
                    escaped = c == '\\' && !escaped;
                    is_end
                };
                2 + rest[1..].find(ends).unwrap()
            }
            ':' if rest.starts_with("::") => 2,
            _ if is_word(first) => rest.find(|c| !is_word(c)).unwrap_or(rest.len()),
            _ => first.len_utf8(),
        };
        found.extend(Some(&rest[..length]).filter(|token| !token.starts_with("//")));
        rest = rest[length..].trim_start();
    }
    found
}

/// Reads `a::{b, c::d as e}` into each path and the name that it goes by. Returns the tokens after it.
fn read_paths<'a>(
    mut tokens: &'a [&'a str],
    mut path: Names,
    paths: &mut Vec<(String, Names)>,
) -> &'a [&'a str] {
    while let [name, "::", rest @ ..] = tokens {
        path.push(name.to_string());
        tokens = rest;
    }
    match tokens {
        ["{", ..] => {
            while !matches!(tokens, ["}", ..] | [",", "}", ..]) {
                tokens = read_paths(&tokens[1..], path.clone(), paths);
            }
            &tokens[if tokens[0] == "," { 2 } else { 1 }..]
        }
        [name, rest @ ..] => {
            path.extend((*name != "self").then(|| name.to_string()));
            let (alias, rest) = match rest {
                ["as", alias, rest @ ..] => (alias.to_string(), rest),
                _ => (path[path.len() - 1].clone(), rest),
            };
            paths.push((alias, path));
            rest
        }
        [] => tokens,
    }
}

#[derive(Default)]
struct Module {
    /// What its `use` lines name, by the name that each goes by.
    imports: Vec<(String, Names)>,
    /// The paths in the rest of its code, and the imported names that it mentions there.
    uses: Vec<Names>,
    definitions: BTreeSet<String>,
}

impl Module {
    fn new(text: &str) -> Module {
        let (tokens, mut module, mut words) = (tokens(text), Module::default(), BTreeSet::new());
        let mut rest = &tokens[..];
        while let [word, after @ ..] = rest {
            rest = match (*word, after) {
                ("use", [next, ..]) if *next != "<" => read_paths(after, Vec::new(), &mut module.imports),
                ("mod", [_, ";", after @ ..]) => after,
                ("pub", ["(", "in", path @ ..]) => read_paths(path, Vec::new(), &mut Vec::new()),
                ("fn" | "struct" | "enum" | "const" | "static" | "type" | "trait", [name, ..]) => {
                    module.definitions.insert(name.to_string());
                    after
                }
                (_, ["::", ..]) => {
                    let mut paths = Vec::new();
                    let after = read_paths(rest, Vec::new(), &mut paths);
                    words.insert(*word);
                    module.uses.extend(paths.into_iter().map(|(_, path)| path));
                    after
                }
                _ => {
                    words.insert(*word);
                    after
                }
            };
        }
        let mentioned =
            module.imports.iter().filter(|(alias, _)| words.contains(alias.as_str()) && alias != "*");
        module.uses.extend(mentioned.map(|(_, path)| path.clone()));
        module
    }
}

struct Crate(BTreeMap<Names, Module>);

impl Crate {
    fn new<'a>(files: impl IntoIterator<Item = (&'a str, &'a str)>) -> Crate {
        let names = |file: &str| -> Names {
            let parts = file.trim_end_matches(".rs").split('/');
            parts.filter(|part| !["mod", "lib"].contains(part)).map(str::to_owned).collect()
        };
        Crate(files.into_iter().map(|(file, text)| (names(file), Module::new(text))).collect())
    }

    /// The module that defines what `path` names, as seen from the module `at`.
    fn definer(&self, at: &[String], path: &[String]) -> Option<Names> {
        let [first, rest @ ..] = path else { return Some(at.to_vec()) };
        let (child, module) = ([at, std::slice::from_ref(first)].concat(), self.0.get(at)?);
        match first.as_str() {
            "crate" => self.definer(&[], rest),
            "self" => self.definer(at, rest),
            "super" => self.definer(&at[..at.len() - 1], rest),
            _ if self.0.contains_key(&child) => self.definer(&child, rest),
            name if name == "*" || module.definitions.contains(name) => Some(at.to_vec()),
            name => module.imports.iter().find_map(|(alias, import)| match alias.as_str() {
                // It is another crate.
                _ if import[0] == name => None,
                "*" if ["crate", "self", "super"].contains(&import[0].as_str()) => {
                    let from = self.definer(at, &import[..import.len() - 1])?;
                    self.0[&from].definitions.contains(name).then_some(from)
                }
                _ if alias == name => self.definer(at, &[import, rest].concat()),
                _ => None,
            }),
        }
    }

    /// A circle for each module that starts one. Among its siblings a folder counts as a whole,
    /// and the code in its `mod.rs` counts as one of its files.
    fn circles(&self) -> Vec<String> {
        let mut edges = BTreeMap::<String, BTreeSet<String>>::new();
        for (user, module) in &self.0 {
            // Only a folder passes names on, so any other file's imports are uses, a trait's among them.
            let is_folder = self.0.keys().any(|other| other.len() > user.len() && other.starts_with(user));
            let imports = module.imports.iter().map(|(_, path)| path).filter(|_| !is_folder);
            for used in module.uses.iter().chain(imports).filter_map(|path| self.definer(user, path)) {
                let shared = user.iter().zip(&used).take_while(|(a, b)| a == b).count();
                let [from, to] = [user, &used].map(|names| names[..names.len().min(shared + 1)].join("::"));
                let [from, to] = [(from, user), (to, &used)]
                    .map(|(name, names)| if names.len() == shared { format!("{name}::mod") } else { name });
                if from != to {
                    edges.entry(from).or_default().insert(to);
                }
            }
        }
        let circle = |start: &String| {
            let (mut routes, mut seen) = (std::collections::VecDeque::from([vec![start]]), BTreeSet::new());
            while let Some(route) = routes.pop_front() {
                for next in
                    edges.get(route[route.len() - 1]).into_iter().flatten().filter(|next| *next >= start)
                {
                    if next == start {
                        return Some(
                            route.iter().map(|name| format!("{name} -> ")).collect::<String>() + start,
                        );
                    } else if seen.insert(next) {
                        routes.push_back([&route[..], &[next]].concat());
                    }
                }
            }
            None
        };
        edges.keys().filter_map(circle).collect()
    }
}

fn read_folder(folder: &Path, prefix: &str, files: &mut Vec<(String, String)>) {
    for entry in std::fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = format!("{prefix}{}", entry.file_name().display());
        if entry.path().is_dir() {
            read_folder(&entry.path(), &format!("{name}/"), files);
        } else if name.ends_with(".rs") && !name.ends_with("tests.rs") && name != "main.rs" {
            files.push((name, std::fs::read_to_string(entry.path()).unwrap().replace('\r', "")));
        }
    }
}

#[test]
fn the_source_has_no_circle() {
    let mut files = Vec::new();
    read_folder(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), "", &mut files);
    let circles = Crate::new(files.iter().map(|(name, text)| (name.as_str(), text.as_str()))).circles();
    assert!(circles.is_empty(), "imports go round:\n{}", circles.join("\n"));
}

#[test]
fn circles_are_found_through_folders_and_names_passed_on() {
    let circles = |folder: &str, two: &str, other: &str| {
        let folder = format!("mod one; mod two; pub use self::one::One; pub use self::two::*; {folder}");
        let one = "use super::{Two as Second}; pub struct One(Second); // crate::b::B";
        let two = format!("pub struct Two; {two}");
        let other = format!("pub struct B; {other}");
        Crate::new([
            ("lib.rs", ""),
            ("a/mod.rs", &folder),
            ("a/one.rs", one),
            ("a/two.rs", &two),
            ("b.rs", &other),
        ])
        .circles()
    };
    assert_eq!(
        circles("fn f() -> One {}", "const TEXT: &str = \"\\\"super::One\";", "use crate::a::One;"),
        [""; 0]
    );
    assert_eq!(circles("", "use crate::{a::One, b};", ""), ["a::one -> a::two -> a::one"]);
    assert_eq!(circles("", "fn f() { crate::b::B; }", "use crate::a::One;"), ["a -> b -> a"]);
    assert_eq!(circles("fn f() -> One {}", "use super::f;", ""), ["a::mod -> a::one -> a::two -> a::mod"]);
}
