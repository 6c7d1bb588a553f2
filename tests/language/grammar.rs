//! Writes random pieces of scripts, by the rules in `grammar.txt`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus as Random;
use rand::seq::IndexedRandom;

struct Rule {
    is_expression: bool,
    alternatives: Vec<&'static str>,
}

static RULES: LazyLock<BTreeMap<&str, Rule>> = LazyLock::new(|| {
    let (mut rules, mut name) = (BTreeMap::new(), "");
    for line in include_str!("grammar.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
    {
        if line.starts_with(' ') {
            let rule: &mut Rule = rules.get_mut(name).unwrap();
            rule.alternatives.extend(line.split('|').map(str::trim));
        } else {
            name = line.trim_end_matches(" (expression)");
            rules.insert(name, Rule { is_expression: name != line, alternatives: Vec::new() });
        }
    }
    rules
});

pub fn expand(name: &str, random: &mut Random, depth: usize) -> String {
    let is_expression = RULES[name].is_expression;
    if depth > 12 && is_expression {
        return "nil".into();
    }
    let name = if is_expression && random.random_bool(0.03) { "wild" } else { name };
    let mut pieces = RULES[name].alternatives.choose(random).unwrap().split(['<', '>']);
    let mut written = pieces.next().unwrap().to_owned();
    while let (Some(inner), Some(after)) = (pieces.next(), pieces.next()) {
        let count = if inner.ends_with('*') { random.random_range(0..5) } else { 1 };
        let items: Vec<_> =
            (0..count).map(|_| expand(inner.trim_end_matches('*'), random, depth + 1)).collect();
        written += &(items.join(", ") + after);
    }
    written
}
