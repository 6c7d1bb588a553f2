//! The tokens of a file, one at a time.

use full_moon::LuaVersion;
use full_moon::tokenizer::{InterpolatedStringKind, Lexer, LexerResult, StringLiteralQuoteType, TokenType};

use crate::syntax::strings;

#[derive(Clone, Copy, PartialEq)]
pub(in crate::syntax) enum Kind {
    Name,
    /// A keyword, an operator or a bracket.
    Symbol,
    Number,
    Quoted,
    /// A string between long brackets, which have so many equals signs.
    Long(usize),
    /// A piece of a string between backticks, before an expression.
    InterpolationOpen,
    /// The piece that ends such a string.
    InterpolationEnd,
    EndOfFile,
}

#[derive(Clone, Copy)]
pub(in crate::syntax) struct Token<'a> {
    pub kind: Kind,
    /// As it is written, with any quotes.
    pub text: &'a str,
    pub line: u32,
}

impl Token<'_> {
    /// Its value, if it is a string and that is UTF-8.
    pub fn string(&self) -> Option<String> {
        let inside = |marks: usize| &self.text[marks..self.text.len() - marks];
        match self.kind {
            Kind::Quoted => strings::quoted(inside(1)),
            Kind::Long(signs) => Some(strings::long(inside(signs + 2)).into()),
            _ => None,
        }
    }
}

const END_OF_FILE: Token = Token { kind: Kind::EndOfFile, text: "", line: 0 };

pub(in crate::syntax) struct Tokens<'a> {
    text: &'a str,
    lexer: Lexer,
    pub current: Token<'a>,
    pub next: Token<'a>,
    has_failed: bool,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Self {
        let lexer = Lexer::new_lazy(text, LuaVersion::luau());
        let mut tokens = Self { text, lexer, current: END_OF_FILE, next: END_OF_FILE, has_failed: false };
        tokens.advance();
        tokens.advance();
        tokens
    }

    fn scan(&mut self) -> Token<'a> {
        while !self.has_failed
            && let Some(result) = self.lexer.process_next()
        {
            let LexerResult::Ok(token) = result else {
                self.has_failed = true;
                break;
            };
            let kind = match token.token_type() {
                TokenType::Identifier { .. } => Kind::Name,
                TokenType::Symbol { .. } => Kind::Symbol,
                TokenType::Number { .. } => Kind::Number,
                TokenType::StringLiteral {
                    quote_type: StringLiteralQuoteType::Brackets,
                    multi_line_depth,
                    ..
                } => Kind::Long(*multi_line_depth),
                TokenType::StringLiteral { .. } => Kind::Quoted,
                TokenType::InterpolatedString { kind, .. } => match kind {
                    InterpolatedStringKind::Begin | InterpolatedStringKind::Middle => Kind::InterpolationOpen,
                    InterpolatedStringKind::End | InterpolatedStringKind::Simple => Kind::InterpolationEnd,
                },
                _ => continue,
            };
            let (start, end) = (token.start_position(), token.end_position());
            return Token { kind, text: &self.text[start.bytes()..end.bytes()], line: start.line() as u32 };
        }
        END_OF_FILE
    }

    /// Gives the current token, and moves past it.
    pub fn advance(&mut self) -> Token<'a> {
        let scanned = self.scan();
        std::mem::replace(&mut self.current, std::mem::replace(&mut self.next, scanned))
    }

    pub fn at(&self, text: &str) -> bool {
        self.current.text == text
    }

    pub fn take(&mut self, text: &str) -> bool {
        self.at(text).then(|| self.advance()).is_some()
    }

    /// Moves past `text`, and gives its line.
    pub fn expect(&mut self, text: &str) -> u32 {
        if !self.at(text) {
            self.fail();
        }
        self.advance().line
    }

    pub fn name(&mut self) -> Token<'a> {
        if self.current.kind != Kind::Name {
            self.fail();
        }
        self.advance()
    }

    /// Gives up on syntax that is not known here. The file then seems to end, and so does every loop.
    pub fn fail(&mut self) {
        (self.has_failed, self.current, self.next) = (true, END_OF_FILE, END_OF_FILE);
    }

    pub fn has_failed(&self) -> bool {
        self.has_failed
    }

    pub fn has_ended(&self) -> bool {
        self.current.kind == Kind::EndOfFile
    }
}
