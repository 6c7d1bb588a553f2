//! What a program asks to see of an emitter. The simulation turns each request into a resource.

use crate::particles::Column;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Request {
    /// `None` for the emitter whose particles the program runs on.
    pub emitter: Option<usize>,
    pub part: Part,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Part {
    /// A word for each particle.
    Field(Field),
    /// The particles' rows, in order of id.
    Rows,
    /// A word for each [`Fact`].
    Facts,
    Points,
    /// A list of one number.
    Total(Total, Field),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Field {
    Column(Column),
    Age,
    Progress,
    /// From 0.
    Kind,
}

impl Field {
    /// Of a value that starts at this field.
    pub fn component(self, at: usize) -> Field {
        if let Field::Column(first) = self { Field::Column(Column(first.0 + at as u16)) } else { self }
    }
}

/// The places of words in [`Part::Facts`].
pub(crate) enum Fact {
    Count = 0,
    Emitter = 1,
    /// Three f32s each: the emitter's `wrap`, and one over that or zero.
    Wrap = 2,
    InverseWrap = 5,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Total {
    Sum,
    Mean,
    Min,
    Max,
}

impl Total {
    pub const NAMED: [(&str, Total); 4] =
        [("sum", Total::Sum), ("mean", Total::Mean), ("min", Total::Min), ("max", Total::Max)];

    /// A least or a greatest passes over NaN. It is never -0, since processors choose differently between the zeros.
    pub fn of(self, words: &[u32], count: usize) -> f64 {
        let numbers = bytemuck::cast_slice::<u32, f32>(words);
        match self {
            Total::Min => fold(numbers, f64::NAN, f64::min) + 0.0,
            Total::Max => fold(numbers, f64::NAN, f64::max) + 0.0,
            _ if count == 0 => 0.0,
            // All hold one word.
            Total::Sum if words.len() == 1 => f64::from(numbers[0]) * count as f64,
            Total::Sum => fold(numbers, 0.0, |a, b| a + b),
            Total::Mean => fold(numbers, 0.0, |a, b| a + b) / words.len() as f64,
        }
    }

    /// From its sums, least or greatest of some parts of `count` numbers.
    pub fn of_parts(self, parts: impl Iterator<Item = f64>, count: usize) -> f64 {
        match self {
            Total::Min => parts.fold(f64::NAN, f64::min) + 0.0,
            Total::Max => parts.fold(f64::NAN, f64::max) + 0.0,
            Total::Sum => parts.sum(),
            Total::Mean => parts.sum::<f64>() / count as f64,
        }
    }
}

/// In eight lanes, which is vectorised.
fn fold(numbers: &[f32], first: f64, join: impl Fn(f64, f64) -> f64) -> f64 {
    let (mut lanes, (chunks, rest)) = ([first; 8], numbers.as_chunks::<8>());
    for chunk in chunks {
        lanes = std::array::from_fn(|lane| join(lanes[lane], chunk[lane].into()));
    }
    lanes.into_iter().chain(rest.iter().map(|&number| number.into())).fold(first, join)
}
