//! How many arguments the library's functions take, since Lua drops any more without a word.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

const ANNOTATIONS: &str = include_str!("../lua/annotations.lua");

/// Those of Lua's own that take more in other languages, as `math.atan(y, x)` and `math.round(x, 2)` do,
/// and the one that Ennead adds.
const MATH: [(&str, usize); 7] = [
    ("math.atan", 1),
    ("math.ceil", 1),
    ("math.floor", 1),
    ("math.round", 1),
    ("math.random", 2),
    ("math.noise", 3),
    ("math.smoothstep", 3),
];

static ARITIES: LazyLock<FxHashMap<&str, usize>> = LazyLock::new(|| {
    let signature = |line: &'static str| {
        let (path, rest) = line.strip_prefix("function ")?.split_once('(')?;
        let parameters = rest.split_once(')').filter(|(parameters, _)| !parameters.contains("..."))?.0;
        Some((path, parameters.split_whitespace().count()))
    };
    ANNOTATIONS.lines().filter_map(signature).chain(MATH).collect()
});

/// The most arguments that a function such as `noise.perlin` takes, if it is the library's.
pub(super) fn arity(path: &str) -> Option<usize> {
    ARITIES.get(path).copied().or(path.starts_with("ease.").then_some(1))
}
