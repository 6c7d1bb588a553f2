//! Types and attributes, which mean nothing at run time and are passed over.

use super::tokens::{Kind, Tokens};

impl Tokens<'_> {
    pub fn skip_annotation(&mut self) {
        if self.take(":") {
            self.skip_type();
        }
    }

    pub fn skip_generics(&mut self) {
        if self.at("<") {
            self.skip_brackets();
        }
    }

    /// Only the form `@name` is known, since `@[native]` would change how Luau compiles the file.
    pub fn skip_attributes(&mut self) {
        while self.take("@") {
            self.name();
        }
    }

    pub fn skip_type(&mut self) {
        let _ = self.take("|") || self.take("&") || self.take("...");
        loop {
            self.skip_simple_type();
            while self.take("?") {}
            if !(self.take("|") || self.take("&")) {
                break;
            }
        }
    }

    fn skip_simple_type(&mut self) {
        self.skip_generics();
        if self.at("(") || self.at("{") {
            self.skip_brackets();
            if self.take("->") {
                self.skip_type();
            }
            return;
        }
        let word = self.advance();
        if word.text == "typeof" && self.at("(") {
            self.skip_brackets();
        } else if word.kind == Kind::Name {
            if self.take(".") {
                self.advance();
            }
            self.take("...");
            self.skip_generics();
        }
    }

    /// Moves past the opening bracket here, and all up to its partner.
    fn skip_brackets(&mut self) {
        let closing = match self.advance().text {
            "(" => ")",
            "{" => "}",
            _ => ">",
        };
        while !self.take(closing) {
            match self.current.text {
                "(" | "{" => self.skip_brackets(),
                // Within other brackets it may be the operator, in a `typeof`.
                "<" if closing == ">" => self.skip_brackets(),
                _ if self.has_ended() => return self.fail(),
                _ => _ = self.advance(),
            }
        }
    }
}
