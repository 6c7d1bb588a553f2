//! Strings that a hook builds. They serve only `print`, `assert` and `error`, whose particles bail out,
//! so all that is compiled of them is the errors that building them could raise.

use super::outside::{Route, TableKey};
use super::tracer::{Traced, Tracer};
use super::value::Value;

fn is_piece(value: &Value) -> bool {
    value.is_text() || value.as_number().is_some()
}

/// The letter of each conversion in a format; `None` unless all are plain.
fn conversions(format: &str) -> Option<Vec<char>> {
    let (mut letters, mut rest) = (Vec::new(), format);
    while let Some((_, after)) = rest.split_once('%') {
        let end = after.find(|c: char| !matches!(c, '-' | '+' | ' ' | '#' | '.' | '0'..='9'))?;
        let (spec, letter) = (&after[..end], after[end..].chars().next()?);
        let sizes = spec.trim_start_matches(['-', '+', ' ', '#', '0']);
        let (width, precision) = sizes.split_once('.').unwrap_or((sizes, ""));
        let is_short = |digits: &str| digits.len() <= 2 && digits.bytes().all(|digit| digit.is_ascii_digit());
        match letter {
            '%' if spec.is_empty() => {}
            '*' if spec.is_empty() => letters.push(letter),
            _ if spec.len() - sizes.len() > 4 || !is_short(width) || !is_short(precision) => return None,
            'c' | 'd' | 'i' | 'o' | 'u' | 'x' | 'X' | 'e' | 'E' | 'f' | 'g' | 'G' | 's' => {
                letters.push(letter)
            }
            _ => return None,
        }
        rest = &after[end + 1..];
    }
    Some(letters)
}

impl Tracer<'_> {
    /// The `..` operator, on values that are not choices.
    pub fn concatenate(&mut self, left: Value, right: Value) -> Traced<Value> {
        match (&left, &right) {
            (Value::Text(a), Value::Text(b)) if a.len() + b.len() <= 1024 => {
                Ok(Value::Text(format!("{a}{b}").into()))
            }
            _ if is_piece(&left) && is_piece(&right) => Ok(Value::BuiltText),
            (Value::Other, _) | (_, Value::Other) => {
                self.refuse("it builds a string from something that the compiler cannot follow")
            }
            _ => self.overloaded("__concat", &left, &right, &mut |this| {
                this.raise("it joins something that is not a string")
            }),
        }
    }

    /// `tostring`.
    pub fn shown(&mut self, value: Value) -> Traced<Value> {
        self.case(value, &mut |this, value| {
            let plain = &mut |this: &mut Self| match value {
                Value::Other => {
                    this.refuse("it builds a string from something that the compiler cannot follow")
                }
                _ if value.is_text() => Ok(value.clone()),
                _ => Ok(Value::BuiltText),
            };
            let text = this.with_metamethod(&value, "__tostring", std::slice::from_ref(&value), plain)?;
            this.case(text, &mut |this, text| match text.is_text() {
                true => Ok(text),
                false => this.refuse("__tostring does not return a string"),
            })
        })
    }

    /// A method of strings, which is a function of `string`.
    pub fn string_member(&mut self, name: &str) -> Traced<Value> {
        let empty = self.look(Route::Text("".into())).read;
        let metatable = self.read(Route::Metatable(empty))?;
        let methods = self.raw_field(&metatable, &TableKey::Text("__index".into()))?;
        self.index(methods, Value::Text(name.into()))
    }

    fn piece(&mut self, value: Value, what: &str) -> Traced<()> {
        self.each_case(value, &mut |this, value| {
            if is_piece(&value) { Ok(()) } else { this.mistyped(&[&value], what) }
        })
    }

    /// `string.format`.
    pub fn format(&mut self, format: &str, args: &[Value]) -> Traced<Value> {
        let Some(letters) = conversions(format) else {
            return self.refuse("it calls string.format with a format that the compiler cannot follow");
        };
        if letters.len() > args.len() {
            return self.raise("string.format is given too few arguments");
        }
        for (letter, arg) in letters.into_iter().zip(args.iter().cloned()) {
            match letter {
                '*' => _ = self.shown(arg)?,
                's' => self.piece(arg, "string.format is given the wrong type")?,
                _ => _ = self.numeric(arg)?,
            }
        }
        Ok(Value::BuiltText)
    }

    /// `table.concat`, of a whole table of the hook's own.
    pub fn join_texts(&mut self, table: usize, separator: Value) -> Traced<Value> {
        self.each_case(separator, &mut |this, separator| match separator {
            Value::Nil => Ok(()),
            _ => this.piece(separator, "table.concat is given the wrong separator"),
        })?;
        let length = self.own_length(table)?.parts()[0];
        let Some(length) = self.b.as_constant(length).map(|length| length as usize) else {
            return self.refuse("it joins a list whose length differs among particles");
        };
        for index in 1..=length {
            let item = self.raw_field(&Value::Table(table), &TableKey::number(index as f64))?;
            self.piece(item, "table.concat is given something that is not a string")?;
        }
        Ok(Value::BuiltText)
    }
}
