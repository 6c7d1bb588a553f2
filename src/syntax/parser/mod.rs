//! Reads a file straight into our tree, with no tree of the whole file on the way: a generated
//! script can be megabytes of data, and only the bodies of functions are wanted.
//!
//! `statements`, `expressions`, `functions` and `tables` are the grammar, and `bodies` decides what is kept.

mod bodies;
mod expressions;
mod functions;
mod lints;
mod parameters;
mod statements;
mod tables;
mod tokens;
mod types;

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use self::bodies::Bodies;
pub(super) use self::expressions::number;
use self::lints::Lints;
use self::parameters::Search;
pub(super) use self::tokens::{Kind, Token, Tokens};
use super::{Expression, ExpressionKind as E, Local, Tree};

/// Call it on a large stack, with text that Luau has accepted: that bounds the nesting.
pub fn parse(text: &str) -> Option<Tree> {
    let mut parser = Parser {
        tokens: Tokens::new(text),
        tree: Tree::default(),
        names: FxHashSet::default(),
        visible: FxHashMap::default(),
        declared: Vec::new(),
        bodies: Bodies::default(),
        constructors: FxHashMap::default(),
        listed_tables: 0,
        is_in_bulk_data: false,
        lints: Lints::default(),
        uses: Search::default(),
    };
    parser.block();
    let is_whole = parser.tokens.has_ended() && !parser.tokens.has_failed();
    let Parser { tree, lints, uses, .. } = parser;
    is_whole.then(|| Tree { lints: lints.finish(), parameter_uses: uses.finish(&tree.functions), ..tree })
}

struct Parser<'a> {
    tokens: Tokens<'a>,
    tree: Tree,
    /// One copy of each name.
    names: FxHashSet<Arc<str>>,
    /// The locals in scope under each name, innermost last, and all in order of declaration.
    visible: FxHashMap<Arc<str>, Vec<Local>>,
    declared: Vec<Local>,
    bodies: Bodies,
    /// For each local that starts as a table, its constructor.
    constructors: FxHashMap<Local, usize>,
    /// How many constructors have been noted as items of lists.
    listed_tables: usize,
    /// Whether this is an item of a list so long that its constructors are no longer noted.
    is_in_bulk_data: bool,
    lints: Lints,
    uses: Search,
}

impl Parser<'_> {
    fn intern(&mut self, name: &str) -> Arc<str> {
        self.names.get(name).cloned().unwrap_or_else(|| {
            let name: Arc<str> = name.into();
            self.names.insert(name.clone());
            name
        })
    }

    fn declare(&mut self, name: &str) -> Local {
        let (local, name) = (Local(self.tree.local_names.len() as u32), self.intern(name));
        self.tree.local_names.push(name.clone());
        self.visible.entry(name).or_default().push(local);
        self.declared.push(local);
        local
    }

    fn declare_all(&mut self, names: &[&str]) -> Vec<Local> {
        names.iter().map(|name| self.declare(name)).collect()
    }

    fn node(&mut self, line: u32, kind: E) -> Expression {
        self.bodies.count::<Expression>();
        Expression { line, kind }
    }

    /// Reads something that is a level deeper in the tree.
    fn nested<R>(&mut self, parse: impl FnOnce(&mut Self) -> R) -> R {
        let outer = self.bodies.descend();
        let result = parse(self);
        self.bodies.ascend(outer);
        result
    }

    fn scoped<R>(&mut self, parse: impl FnOnce(&mut Self) -> R) -> R {
        let outer = self.declared.len();
        let result = self.nested(parse);
        for local in self.declared.drain(outer..) {
            self.visible.get_mut(&self.tree.local_names[local.0 as usize]).and_then(Vec::pop);
        }
        result
    }

    /// A string, or the name of a field.
    fn text_node(&mut self, line: u32, text: &str) -> Expression {
        if text == "each" {
            self.uses.note_hidden_each();
        }
        let text = self.intern(text);
        self.node(line, E::Text(text))
    }

    fn variable(&mut self, Token { text, line, .. }: Token) -> Expression {
        let kind = match self.visible.get(text).and_then(|locals| locals.last()) {
            Some(&local) => {
                self.bodies.note_use(local);
                E::Local(local)
            }
            None => {
                if text == "require" && self.bodies.is_in_function() {
                    self.uses.note_hidden_each();
                }
                let usage = (self.intern(text), line);
                if self.tree.globals.last() != Some(&usage) {
                    self.tree.globals.push(usage.clone());
                }
                E::Global(usage.0)
            }
        };
        self.node(line, kind)
    }
}

/// Most lists are short, and would otherwise hold room for several more items.
fn fitted<T>(mut list: Vec<T>) -> Vec<T> {
    list.shrink_to_fit();
    list
}
