//! One Lua file, from the bytes that were saved to bytecode and a syntax tree.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use mlua::chunk::Compiler;

use crate::effect::Needs;
use crate::error::{Fault, FaultKind, Result};
use crate::syntax::{self, TableKeys, Tree, Written};

/// Both parsers recurse, to the 1,000 levels that Luau allows. Only what is used is committed.
const PARSER_STACK: usize = 256 << 20;
/// The chunk names of Ennead's own Lua start with this. Errors skip those frames.
pub(super) const BUILT_IN: &str = "[ennead] ";

/// What to write instead of syntax from other versions of Lua.
const MISSING_SYNTAX: [(&str, &str); 9] = [
    ("goto ", "Luau has no goto; use continue, break or a function"),
    ("::", "Luau has no goto or labels; use continue, break or a function"),
    ("<const>", "Luau has no <const>; write a plain local"),
    ("<close>", "Luau has no <close>; write a plain local"),
    ("<<", "Luau has no << operator; write bit32.lshift(a, b)"),
    (">>", "Luau has no >> operator; write bit32.rshift(a, b)"),
    ("&", "Luau has no & operator; write bit32.band(a, b), or 'and'"),
    ("|", "Luau has no | operator; write bit32.bor(a, b), or 'or'"),
    ("~", "Luau has no ~ operator; write bit32.bxor(a, b) or bit32.bnot(a)"),
];

pub(super) struct LuaFile {
    pub path: PathBuf,
    /// How errors name it.
    pub name: Arc<str>,
    pub text: String,
    pub bytecode: Vec<u8>,
    /// Absent if the file has syntax that only Luau knows.
    tree: Option<Tree>,
    /// How many functions Luau found in it.
    functions: OnceLock<Option<usize>>,
}

impl LuaFile {
    pub fn new(path: &Path, bytes: &[u8]) -> Result<LuaFile> {
        let name: Arc<str> = path.display().to_string().into();
        let text = syntax::text_of(bytes);
        if let Some(at) = text.find('\0') {
            let fault = Fault::new(
                FaultKind::File,
                "the file holds a NUL byte, so it is not Lua text; save it as UTF-8",
            );
            return Err(fault.at(&name, Some(text[..at].matches('\n').count() as u32 + 1)));
        }
        let parse = || {
            let plain = syntax::blank_directives(&text);
            // At higher levels, a closure's captured variables would not match its source.
            let bytecode = Compiler::new().set_optimization_level(0).set_debug_level(2).compile(&plain)?;
            mlua::Result::Ok((bytecode, std::panic::catch_unwind(|| syntax::parse(&plain)).ok().flatten()))
        };
        let parsed = std::thread::scope(|scope| {
            let parser = std::thread::Builder::new().stack_size(PARSER_STACK).spawn_scoped(scope, parse);
            parser.map(|parser| parser.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        });
        match parsed {
            Ok(Ok((bytecode, tree))) => {
                Ok(LuaFile { path: path.to_owned(), name, text, bytecode, tree, functions: OnceLock::new() })
            }
            Ok(Err(mlua::Error::SyntaxError { message, .. })) => Err(syntax_fault(&name, &text, &message)),
            Ok(Err(error)) => Err(Fault::script(error.to_string()).at(&name, None)),
            Err(error) => {
                Err(Fault::new(FaultKind::Limit, format!("cannot start the parser: {error}")).at(&name, None))
            }
        }
    }

    pub fn note_function_count(&self, count: Option<usize>) {
        self.functions.get_or_init(|| count);
    }

    /// The tree, unless the two parsers disagree on its functions.
    pub fn tree(&self) -> Option<&Tree> {
        self.tree.as_ref().filter(|tree| self.functions.get() == Some(&Some(tree.functions.len())))
    }

    pub fn is_built_in(&self) -> bool {
        self.name.starts_with(BUILT_IN)
    }

    /// The name under which Luau knows it: the end of a path that Luau would otherwise cut.
    pub fn chunk_name(&self) -> &str {
        &self.name[self.name.ceil_char_boundary(self.name.len().saturating_sub(200))..]
    }

    /// Whether the word is anywhere in it, even in a string or a comment.
    pub fn has_word(&self, word: &str) -> bool {
        let is_letter = |c: char| c.is_alphanumeric() || c == '_';
        self.text.match_indices(word).any(|(at, _)| {
            !self.text[..at].ends_with(is_letter) && !self.text[at + word.len()..].starts_with(is_letter)
        })
    }

    pub fn line(&self, line: u32) -> Option<String> {
        line_of(&self.text, line)
    }

    pub fn needs(&self) -> Needs {
        let everything = || Needs { previous: true, every_start: true, queries: true, ..Needs::default() };
        self.tree.as_ref().map_or_else(everything, |tree| tree.needs.clone())
    }

    /// The constructors that a table with the fields `names` may come from, the likeliest first. The
    /// table is the value of `field`, or else is given to the call at `line`.
    pub fn constructors(&self, names: &[String], line: u32, field: Option<&Written>) -> Vec<&TableKeys> {
        let tables = self.tree.as_ref().map_or(&[][..], |tree| &tree.tables);
        // It may have more, whose values were nil.
        let has_all = |table: &&TableKeys| {
            let keys: BTreeSet<_> =
                table.named.iter().chain(&table.assigned).map(|field| &*field.key).collect();
            names.iter().all(|name| keys.contains(name.as_str()))
        };
        let traced = match field {
            Some(field) => field.constructor.map(|at| &tables[at]).filter(has_all),
            None => {
                let passed = tables.iter().filter(|table| table.passed_at.contains(&line));
                passed.filter(has_all).min_by_key(|table| table.named.len())
            }
        };
        if traced.is_some() || names.is_empty() {
            return Vec::from_iter(traced);
        }
        let mut alike: Vec<_> =
            tables.iter().filter(|table| table.named.len() == names.len()).filter(has_all).collect();
        alike.sort_by_key(|table| (table.line < line, table.line.abs_diff(line)));
        alike
    }
}

fn line_of(text: &str, line: u32) -> Option<String> {
    text.lines().nth((line as usize).checked_sub(1)?).map(|line| crate::error::shortened(line, 300))
}

fn syntax_fault(name: &str, text: &str, message: &str) -> Fault {
    let (line, cause) =
        match message.trim_start_matches(':').split_once(": ").map(|(line, cause)| (line.parse(), cause)) {
            Some((Ok(line), cause)) => (line, cause),
            _ => (1, message),
        };
    // What is missing at the end of the file is reported on its last line of code.
    let line = line.min(text.trim_end().lines().count().max(1) as u32);
    let source_line = line_of(text, line);
    let code = source_line.as_deref().unwrap_or("").split("--").next().unwrap_or("").replace("~=", "");
    let code: String = code.split(['"', '\'']).step_by(2).collect();
    let message = match MISSING_SYNTAX.iter().find(|(sign, _)| code.contains(sign)) {
        Some((_, advice)) => format!("{cause} ({advice})"),
        None => cause.to_owned(),
    };
    Fault::script(message).at(name, Some(line)).with_source_line(source_line)
}
