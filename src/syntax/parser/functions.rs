//! Functions.

use super::Parser;
use crate::syntax::{Definition, Local};

impl Parser<'_> {
    /// Reads a function from after its name, and gives its index. It starts on `line`.
    pub(super) fn function(&mut self, line: u32, is_method: bool) -> usize {
        self.tokens.skip_generics();
        let lines = (line, self.tokens.expect("("));
        let (mut names, mut variadic) = (Vec::from_iter(is_method.then_some("self")), false);
        while !self.tokens.take(")") && !self.tokens.has_ended() {
            match self.tokens.take("...") {
                true => variadic = true,
                false => names.push(self.tokens.name().text),
            }
            self.tokens.skip_annotation();
            self.tokens.take(",");
        }
        self.tokens.skip_annotation();

        self.bodies.begin_function(Local(self.tree.local_names.len() as u32));
        let (parameters, body) = self.scoped(|this| (this.declare_all(&names), this.statements()));
        self.tokens.expect("end");
        let definition = Definition { lines, parameters, variadic, captures: Vec::new(), body };
        self.bodies.end_function(definition, &mut self.tree.functions);
        self.tree.functions.len() - 1
    }

    /// Luau compiles neither a `type function` nor the functions inside it.
    pub(super) fn skip_type_function(&mut self) {
        use std::mem::take;
        let (functions, globals) = (self.tree.functions.len(), self.tree.globals.len());
        let outer = (take(&mut self.bodies), take(&mut self.lints), take(&mut self.uses));
        self.function(0, false);
        (self.bodies, self.lints, self.uses) = outer;
        self.tree.functions.truncate(functions);
        self.tree.globals.truncate(globals);
    }
}
