//! Expressions as runs of tokens, with their places in the text, for whoever would rewrite one.

use std::ops::Range;

use super::parser::{Kind, Token, Tokens, number};

/// One or more tokens in a row, of a file that Luau has accepted.
#[derive(Clone, Copy)]
pub(crate) struct Phrase<'a> {
    text: &'a str,
    tokens: &'a [Token<'a>],
}

/// A field of a table constructor, or an argument.
#[derive(Clone)]
pub(crate) struct Item<'a> {
    /// `None` for one that is listed.
    pub name: Option<String>,
    pub value: Phrase<'a>,
    /// The comma or semicolon after it.
    pub separator: Option<Range<usize>>,
}

pub(crate) struct Lexed<'a> {
    text: &'a str,
    tokens: Vec<Token<'a>>,
}

impl<'a> Lexed<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut tokens = Tokens::new(text);
        Self {
            text,
            tokens: std::iter::from_fn(|| (!tokens.has_ended()).then(|| tokens.advance())).collect(),
        }
    }

    /// Each call on that line of a name with one table: the name, and the table's constructor.
    pub fn tables_passed_at(&self, line: u32) -> impl Iterator<Item = (&str, Phrase<'_>)> {
        let callees = self
            .tokens
            .iter()
            .enumerate()
            .filter(move |(_, token)| token.line == line && token.kind == Kind::Name);
        callees.filter_map(|(at, callee)| {
            let arguments = self.bracketed(at + 1)?;
            let table = match (arguments.tokens[0].text, arguments.inside()) {
                ("{", _) => arguments,
                ("(", [name]) => self.table_named(name.text, at)?,
                ("(", [_, ..]) => {
                    self.bracketed(at + 2).filter(|table| table.tokens.len() == arguments.inside().len())?
                }
                _ => return None,
            };
            Some((callee.text, table))
        })
    }

    /// The constructor that a variable was given, if nothing names the variable from there to its call of `callee`.
    fn table_named(&self, name: &str, callee: usize) -> Option<Phrase<'_>> {
        // Back to the start of a statement such as `params = fx.params(params)`.
        let mut before = &self.tokens[..callee];
        for mark in [".", "="] {
            if let [rest @ .., _, last] = before
                && last.text == mark
            {
                before = rest;
            }
        }
        let previous = |at: usize| before[..at].last().map_or("", |token| token.text);
        let at = (0..before.len()).rfind(|&at| before[at].text == name && previous(at) != ".")?;
        let equals = match (previous(at), self.tokens[at + 1].text) {
            (",", _) => return None,
            (_, "=") | ("local" | "const", ":") => {
                at + before[at..].iter().position(|token| token.text == "=")?
            }
            _ => return None,
        };
        self.bracketed(equals + 1).filter(|_| !leaves_its_block(&before[at..]))
    }

    /// From an opening bracket to its partner.
    fn bracketed(&self, start: usize) -> Option<Phrase<'_>> {
        let tokens = self
            .tokens
            .get(start..)
            .filter(|tokens| tokens.first().is_some_and(|first| nesting(first) > 0))?;
        let length = depths(tokens).position(|depth| depth == 0)? + 1;
        Some(Phrase { text: self.text, tokens: &tokens[..length] })
    }
}

fn nesting(token: &Token<'_>) -> i32 {
    match token.text {
        "(" | "{" | "[" => 1,
        ")" | "}" | "]" => -1,
        _ => 0,
    }
}

/// Whether the tokens go past the end of the block or the brackets in which they start.
fn leaves_its_block(tokens: &[Token<'_>]) -> bool {
    let mut blocks = 0;
    tokens.windows(2).zip(depths(&tokens[1..])).any(|(pair, brackets)| {
        blocks += match [pair[0].text, pair[1].text] {
            _ if brackets > 0 => 0,
            // Such an `if` is an expression, and has no `end`.
            ["=" | "," | "return", "if"] => 0,
            [_, "function" | "do" | "repeat" | "if"] => 1,
            [_, "end" | "until"] => -1,
            _ => 0,
        };
        brackets < 0
            || blocks < 0
            || (blocks == 0 && brackets == 0 && ["else", "elseif"].contains(&pair[1].text))
    })
}

/// How many brackets are open after each token.
fn depths(tokens: &[Token<'_>]) -> impl Iterator<Item = i32> {
    tokens.iter().scan(0, |depth, token| {
        *depth += nesting(token);
        Some(*depth)
    })
}

impl<'a> Phrase<'a> {
    fn part(self, tokens: &'a [Token<'a>]) -> Self {
        Phrase { tokens, ..self }
    }

    fn inside(self) -> &'a [Token<'a>] {
        &self.tokens[1..self.tokens.len() - 1]
    }

    pub fn range(self) -> Range<usize> {
        let start = |token: &Token<'_>| token.text.as_ptr().addr() - self.text.as_ptr().addr();
        let last = &self.tokens[self.tokens.len() - 1];
        start(&self.tokens[0])..start(last) + last.text.len()
    }

    pub fn as_written(self) -> &'a str {
        &self.text[self.range()]
    }

    pub fn line(self) -> u32 {
        self.tokens[0].line
    }

    /// The blanks before it, if it is the first thing on its line.
    pub fn indentation(self) -> Option<&'a str> {
        let before = self.text[..self.range().start].rsplit('\n').next()?;
        before.trim_matches([' ', '\t']).is_empty().then_some(before)
    }

    /// How many bytes of blanks come just before it. They take in a line break, if it has its line to itself.
    pub fn blanks_before(self) -> usize {
        let (before, after) = (&self.text[..self.range().start], &self.text[self.range().end..]);
        let is_alone =
            self.indentation().is_some() && after.trim_start_matches([' ', '\t', ',', ';']).starts_with('\n');
        before.len() - before.trim_end_matches([' ', '\t']).len() + usize::from(is_alone)
    }

    pub fn number(self) -> Option<f64> {
        match self.tokens {
            [digits] if digits.kind == Kind::Number => number(digits.text),
            [sign, digits] if sign.text == "-" && digits.kind == Kind::Number => Some(-number(digits.text)?),
            _ => None,
        }
    }

    pub fn flag(self) -> Option<bool> {
        self.as_written().parse().ok()
    }

    pub fn string(self) -> Option<String> {
        let [token] = self.tokens else { return None };
        token.string()
    }

    /// What is multiplied, and the plain number after the `*`.
    pub fn product(self) -> Option<(Self, f64)> {
        let [factor @ .., sign, _] = self.tokens else { return None };
        let number = self.part(&self.tokens[self.tokens.len() - 1..]).number();
        number.filter(|_| sign.text == "*" && !factor.is_empty()).map(|number| (self.part(factor), number))
    }

    /// The arguments, if it is a call of that function, such as `vector.create`.
    pub fn arguments_of(self, function: &str) -> Option<Vec<Self>> {
        let (callee, rest) = self.tokens.split_at_checked(2 * function.split('.').count() - 1)?;
        let rest = Some(self.part(rest))
            .filter(|_| callee.iter().map(|token| token.text).collect::<String>() == function)?;
        match rest.tokens.first()?.text {
            "(" => Some(rest.items()?.into_iter().map(|item| item.value).collect()),
            _ => Some(vec![rest]),
        }
    }

    /// The fields, if it is a table constructor.
    pub fn fields(self) -> Option<Vec<Item<'a>>> {
        (self.tokens[0].text == "{").then(|| self.items()).flatten()
    }

    /// What lies between commas, if it is one pair of brackets.
    fn items(self) -> Option<Vec<Item<'a>>> {
        if depths(self.tokens).position(|depth| depth == 0)? + 1 < self.tokens.len() {
            return None;
        }
        let (mut items, mut rest) = (Vec::new(), self.inside());
        while !rest.is_empty() {
            let end = depths(rest)
                .zip(rest)
                .position(|(depth, token)| depth == 0 && [",", ";"].contains(&token.text));
            let (item, after) = rest.split_at(end.unwrap_or(rest.len()));
            let (name, value) = match item {
                [name, equals, value @ ..] if name.kind == Kind::Name && equals.text == "=" => {
                    (Some(name.text.into()), value)
                }
                [open, _, close, equals, value @ ..]
                    if [open.text, close.text, equals.text] == ["[", "]", "="] =>
                {
                    (Some(self.part(&item[1..2]).string().unwrap_or_default()), value)
                }
                value => (None, value),
            };
            let separator = after.get(..1).map(|separator| self.part(separator).range());
            items.push(Item {
                name,
                value: Some(self.part(value)).filter(|_| !value.is_empty())?,
                separator,
            });
            rest = after.get(1..).unwrap_or_default();
        }
        Some(items)
    }
}
