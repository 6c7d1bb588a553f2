//! Changes single values in a script's text. Only a plain literal that spells the old value is touched.

use glam::Vec3;

use super::literal;
use crate::effect::Parameter;
use crate::math::color::{parse_hex, to_hex};
use crate::syntax::{Edit, Item, Phrase};

pub(super) enum Obstacle {
    /// No constructor that is given to the call has the parameter.
    NotFound,
    /// With the line, and what is written there.
    Computed(u32, String),
    TooBright,
}

pub(super) type Rewritten<T = ()> = Result<T, Obstacle>;

impl Obstacle {
    pub fn computed(phrase: Phrase<'_>) -> Self {
        let written = phrase.as_written().split_whitespace().collect::<Vec<_>>().join(" ");
        Obstacle::Computed(phrase.line(), crate::error::shortened(&written, 60))
    }

    pub fn explain(&self, Parameter { name, declaration, .. }: &Parameter) -> String {
        let (file, line) = (declaration.file.display(), declaration.line);
        match self {
            Obstacle::NotFound => {
                format!(
                    "{file}:{line}: '{name}' is not written in this call of fx.params. Put this where its default is made"
                )
            }
            Obstacle::Computed(line, written) => {
                format!(
                    "{file}:{line}: the script works out '{name}' from `{written}`. Change that by hand, to give this"
                )
            }
            Obstacle::TooBright => {
                format!(
                    "{file}:{line}: no hex colour is as bright or as dark as '{name}'. Put this in by hand"
                )
            }
        }
    }
}

/// A table constructor.
pub(super) struct Fields<'a> {
    whole: Phrase<'a>,
    items: Vec<Item<'a>>,
}

impl<'a> Fields<'a> {
    pub fn of(whole: Phrase<'a>) -> Rewritten<Self> {
        Ok(Fields { whole, items: whole.fields().ok_or_else(|| Obstacle::computed(whole))? })
    }

    pub fn find(&self, name: &str) -> Option<Phrase<'a>> {
        Some(self.items.iter().rfind(|item| item.name.as_deref() == Some(name))?.value)
    }

    pub fn named(&self, name: &str) -> Rewritten<Phrase<'a>> {
        self.find(name).ok_or_else(|| Obstacle::computed(self.whole))
    }

    pub fn listed(&self) -> Vec<&Item<'a>> {
        self.items.iter().filter(|item| item.name.is_none()).collect()
    }

    pub fn exactly<const COUNT: usize>(&self) -> Rewritten<[Phrase<'a>; COUNT]> {
        let values: Vec<_> = self.listed().iter().map(|item| item.value).collect();
        values.try_into().map_err(|_| Obstacle::computed(self.whole))
    }
}

pub(super) fn quote_in(phrase: Phrase<'_>) -> char {
    if phrase.as_written().contains('\'') && !phrase.as_written().contains('"') { '\'' } else { '"' }
}

#[derive(Default)]
pub(super) struct Editor {
    pub edits: Vec<Edit>,
}

impl Editor {
    pub fn insert(&mut self, at: usize, text: String) {
        self.edits.push(Edit { range: at..at, text });
    }

    /// If the value has changed, puts `text` in place of a phrase which `reads_as` the old one.
    pub fn change<T: PartialEq>(
        &mut self,
        phrase: Phrase<'_>,
        reads_as: Option<T>,
        [old, new]: [T; 2],
        text: String,
    ) -> Rewritten {
        if old != new {
            reads_as.filter(|written| *written == old).ok_or_else(|| Obstacle::computed(phrase))?;
            self.edits.push(Edit { range: phrase.range(), text });
        }
        Ok(())
    }

    pub fn number(&mut self, phrase: Phrase<'_>, old: f64, new: f64) -> Rewritten {
        self.change(phrase, phrase.number(), [old, new], new.to_string())
    }

    pub fn flag(&mut self, phrase: Phrase<'_>, old: bool, new: bool) -> Rewritten {
        self.change(phrase, phrase.flag(), [old, new], new.to_string())
    }

    pub fn single(&mut self, phrase: Phrase<'_>, old: f32, new: f32) -> Rewritten {
        self.change(phrase, phrase.number().map(|number| number as f32), [old, new], new.to_string())
    }

    pub fn vector(&mut self, phrase: Phrase<'_>, old: Vec3, new: Vec3) -> Rewritten {
        let parts = components(phrase).ok_or_else(|| Obstacle::computed(phrase))?;
        (0..3).try_for_each(|axis| self.single(parts[axis], old[axis], new[axis]))
    }

    /// It is rounded to the nearest hex colour.
    pub fn hex(&mut self, phrase: Phrase<'_>, old: Vec3, new: Vec3) -> Rewritten {
        if new.clamp(Vec3::ZERO, Vec3::ONE) != new {
            return Err(Obstacle::TooBright);
        }
        let is_upper = phrase.as_written().contains(|letter: char| letter.is_ascii_uppercase());
        let hex = if is_upper { to_hex(new).to_uppercase() } else { to_hex(new) };
        let reads_as = phrase.string().and_then(|text| parse_hex(&text));
        self.change(phrase, reads_as, [old, new], literal::string(&hex, quote_in(phrase)))
    }
}

pub(super) fn components(phrase: Phrase<'_>) -> Option<[Phrase<'_>; 3]> {
    ["vec3", "vector.create"].into_iter().find_map(|function| phrase.arguments_of(function))?.try_into().ok()
}
