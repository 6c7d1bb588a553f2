//! Notes what may be a mistake. It is judged once the script has loaded.

use std::f64::consts::PI;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::tokens::Tokens;
use crate::kernel::Binary;
use crate::syntax::{Expression, ExpressionKind as E, Lint, Local, Operator};

/// No colour glows so brightly: as sRGB, this is hundreds of times white.
const LEAST_BYTE: u8 = 16;
/// A generated file may repeat one lint, or vary it, a million times.
const MAX_ALIKE: usize = 3;
const MAX_LINTS: usize = 50_000;

/// What a local was declared to be.
enum Known {
    Number(f64),
    /// A global or its field, as after `local perlin = noise.perlin`.
    Path(String),
    /// What `fx.params` returned.
    Parameters,
}

struct Noted {
    line: u32,
    lint: Lint,
    /// It holds only if these are never assigned.
    locals: Vec<Local>,
}

#[derive(Default)]
pub(super) struct Lints {
    noted: Vec<Noted>,
    counts: FxHashMap<Lint, usize>,
    known: FxHashMap<Local, Known>,
    assigned_globals: FxHashSet<String>,
    /// Whether the table that opens next is one whose fields are not given to particles at run time.
    is_at_declaration: bool,
}

fn byte(expression: &Expression) -> Option<u8> {
    let E::Number(number) = expression.kind else { return None };
    Some(number as u8).filter(|&byte| f64::from(byte) == number)
}

impl Lints {
    fn add(&mut self, line: u32, lint: Lint, locals: Vec<Local>) {
        if self.noted.len() < MAX_LINTS {
            let count = self.counts.entry(lint.clone()).or_default();
            *count += 1;
            self.noted.extend((*count <= MAX_ALIKE).then_some(Noted { line, lint, locals }));
        }
    }

    /// `locals` gathers those whose values the answers of this and the next three rest on.
    fn known(&self, expression: &Expression, locals: &mut Vec<Local>) -> Option<&Known> {
        let E::Local(local) = expression.kind else { return None };
        self.known.get(&local).inspect(|_| locals.push(local))
    }

    /// The name of a global or of its field, such as `force.drag`.
    fn path(&self, expression: &Expression, locals: &mut Vec<Local>) -> Option<String> {
        match &expression.kind {
            E::Global(name) => Some(name.to_string()),
            E::Index(parts)
                if let (E::Global(_) | E::Local(_), E::Text(name)) = (&parts[0].kind, &parts[1].kind) =>
            {
                Some(format!("{}.{name}", self.path(&parts[0], locals)?))
            }
            _ if let Some(Known::Path(path)) = self.known(expression, locals) => Some(path.clone()),
            _ => None,
        }
    }

    fn constant(&self, expression: &Expression, locals: &mut Vec<Local>) -> Option<f64> {
        match &expression.kind {
            E::Number(number) => Some(*number),
            E::First(inner) => self.constant(inner, locals),
            E::Negate(inner) => Some(-self.constant(inner, locals)?),
            E::Binary(Operator::Arithmetic(operation), operands) => {
                let (a, b) = (self.constant(&operands[0], locals)?, self.constant(&operands[1], locals)?);
                match operation {
                    Binary::Add => Some(a + b),
                    Binary::Subtract => Some(a - b),
                    Binary::Multiply => Some(a * b),
                    Binary::Divide => Some(a / b),
                    _ => None,
                }
            }
            _ if let Some(Known::Number(number)) = self.known(expression, locals) => Some(*number),
            _ => (self.path(expression, locals)? == "math.pi").then_some(PI),
        }
    }

    /// The name in `params.name` or `-params.name`.
    fn parameter(&self, expression: &Expression, locals: &mut Vec<Local>) -> Option<Arc<str>> {
        match &expression.kind {
            E::Negate(inner) => self.parameter(inner, locals),
            E::Index(parts) if let E::Text(name) = &parts[1].kind => {
                matches!(self.known(&parts[0], locals)?, Known::Parameters).then(|| name.clone())
            }
            _ => None,
        }
    }

    pub fn note_locals(&mut self, locals: &[Local], values: &[Expression]) {
        for (local, value) in locals.iter().zip(values) {
            let read = &mut Vec::new();
            let known = match &value.kind {
                E::Call(function, _) => {
                    self.path(function, read).filter(|path| path == "fx.params").map(|_| Known::Parameters)
                }
                _ => self
                    .constant(value, read)
                    .map(Known::Number)
                    .or_else(|| self.path(value, read).map(Known::Path)),
            };
            self.known.extend(known.map(|known| (*local, known)));
        }
    }

    pub fn note_target(&mut self, target: &Expression) {
        match target.kind {
            E::Local(local) => _ = self.known.remove(&local),
            _ => self.assigned_globals.extend(self.path(target, &mut Vec::new())),
        }
    }

    pub fn note_statement(&mut self, call: &Expression) {
        let mut locals = Vec::new();
        if let E::Call(function, _) = &call.kind
            && let Some(path) = self.path(function, &mut locals)
        {
            self.add(call.line, Lint::BareCall(path), locals);
        }
    }

    pub fn note_call(&mut self, function: &Expression, arguments: &[Expression]) {
        let mut locals = Vec::new();
        let Some(path) = self.path(function, &mut locals) else { return };
        let (line, mut with_arguments) = (function.line, locals.clone());
        if let Some(lint) = self.lint_of_values(&path, arguments, &mut with_arguments) {
            self.add(line, lint, with_arguments);
        }
        let count = arguments.iter().filter(|argument| !matches!(argument.kind, E::Varargs)).count();
        if count > 0 {
            self.add(line, Lint::Arguments { path, count }, locals);
        }
    }

    fn lint_of_values(&self, path: &str, arguments: &[Expression], locals: &mut Vec<Local>) -> Option<Lint> {
        match (path, arguments) {
            ("fx.on", [Expression { kind: E::Text(name), .. }, ..]) => Some(Lint::Event(name.clone())),
            ("rgb", [red, green, blue]) => {
                let bytes = [byte(red)?, byte(green)?, byte(blue)?];
                bytes.iter().any(|&byte| byte >= LEAST_BYTE).then_some(Lint::ByteColor(bytes))
            }
            ("math.random", bounds) => bounds.iter().find_map(|bound| match self.constant(bound, locals) {
                Some(number) => (number.fract().abs() > 0.0).then_some(Lint::FractionalBound),
                None => self.parameter(bound, locals).map(Lint::ParameterBound),
            }),
            _ => None,
        }
    }

    pub fn note_field(&mut self, field: &Arc<str>, value: &Expression) {
        if let E::Global(global) = &value.kind {
            self.add(
                value.line,
                Lint::GlobalField { field: field.clone(), global: global.clone() },
                Vec::new(),
            );
        }
    }

    /// Call it before the arguments of `function`.
    pub fn note_callee(&mut self, function: &Expression, tokens: &Tokens) {
        let is_at_table = tokens.at("{") || (tokens.at("(") && tokens.next.text == "{");
        let declares = |path: String| path == "over_life" || path.starts_with("fx.");
        self.is_at_declaration = is_at_table && self.path(function, &mut Vec::new()).is_some_and(declares);
    }

    /// Call it before the value of the field `name`.
    pub fn note_key(&mut self, name: &str, tokens: &Tokens) {
        self.is_at_declaration = tokens.at("{") && matches!(name, "init" | "target" | "attributes");
    }

    pub fn take_declaration(&mut self) -> bool {
        std::mem::take(&mut self.is_at_declaration)
    }

    /// A variable that the file assigns may be anything by the time that it is used.
    pub fn finish(self) -> Vec<(u32, Lint)> {
        let holds = |Noted { lint, locals, .. }: &Noted| {
            let global = match lint {
                Lint::BareCall(path) | Lint::Arguments { path, .. } => path.as_str(),
                Lint::GlobalField { global, .. } => global,
                Lint::ByteColor(_) => "rgb",
                Lint::Event(_) => "fx",
                Lint::FractionalBound | Lint::ParameterBound(_) => "math.random",
            };
            !self.assigned_globals.contains(global)
                && locals.iter().all(|local| self.known.contains_key(local))
        };
        self.noted.into_iter().filter(holds).map(|noted| (noted.line, noted.lint)).collect()
    }
}
