//! Gathers as fetches from a copy of the objects that they could reach.
//!
//! An object's handle is its number in the copy, from 1. The copy starts with a directory that has, for each
//! object and each [`View`], where its entries start, the key of the first as an f32, and their count as an
//! f32. One more entry follows them, for every other key. An entry is a kind and four words of payload.

use crate::kernel::{Access, Builder, Compare, Convert, Integer, Unary, Var};

pub(super) const DIRECTORY_WORDS: usize = 3;
pub(super) const ENTRY_WORDS: usize = 5;

/// One way in which a program reads objects.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct View {
    pub access: Access,
    /// The node of the prelude that is its key, if it has just one. There is then only the last entry.
    pub key: Option<Var>,
}

fn offset(b: &mut Builder, from: Var, words: usize) -> Var {
    let words = b.bits(words as u32);
    b.integer(Integer::Add, from, words)
}

/// The words of the entry for `key`, which is an f32, in the view at that place among `views`.
pub(super) fn entry(
    b: &mut Builder,
    copy: usize,
    (view, views): (usize, usize),
    object: Var,
    key: Option<Var>,
) -> [Var; ENTRY_WORDS] {
    let stride = b.bits((views * DIRECTORY_WORDS) as u32);
    let record = b.integer(Integer::Multiply, object, stride);
    let [mut start, first, count] = std::array::from_fn(|at| {
        let place = offset(b, record, view * DIRECTORY_WORDS + at);
        b.fetch(copy, place)
    });
    if let Some(key) = key {
        let [first, count] = [first, count].map(|bits| b.convert(Convert::FromBits, bits));
        let (place, whole) = (b.subtract(key, first), b.unary(Unary::Floor, key));
        let tests =
            [(Compare::LessOrEqual, first, key), (Compare::Less, place, count), (Compare::Equal, whole, key)];
        let inside = tests.into_iter().fold(Var::ALWAYS, |all, (op, x, y)| {
            let holds = b.compare(op, x, y);
            b.and(all, holds)
        });
        let (place, size) = (b.select(inside, place, count), b.bits(ENTRY_WORDS as u32));
        let place = b.convert(Convert::ToSigned, place);
        let skipped = b.integer(Integer::Multiply, place, size);
        start = b.integer(Integer::Add, start, skipped);
    }
    std::array::from_fn(|at| {
        let place = offset(b, start, at);
        b.fetch(copy, place)
    })
}
