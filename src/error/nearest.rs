//! The known name that a user most likely meant.

/// What other engines and libraries call things. Each is offered only where its meaning is known.
const SYNONYMS: [(&str, &[&str]); 15] = [
    ("process", &["update", "onupdate", "step", "tick", "forces"]),
    ("init", &["start", "spawn", "onspawn", "birth", "onbirth", "setup", "shape"]),
    ("complete", &["death", "ondeath", "die", "finish", "done", "oncomplete"]),
    ("target", &["tween", "final"]),
    ("capacity", &["max", "maxparticles", "maxcount", "pool"]),
    ("per_distance", &["rateoverdistance"]),
    ("sprite", &["texture", "image"]),
    ("length", &["magnitude", "mag", "len", "norm"]),
    ("normalize", &["unit"]),
    ("alpha", &["opacity"]),
    ("color", &["tint"]),
    ("lifetime", &["life", "lifespan", "ttl"]),
    ("velocity", &["speed", "vel"]),
    ("size", &["radius"]),
    ("kill", &["die", "destroy", "remove"]),
];
/// Above this share of letters in common, a name is taken to be misspelt rather than reworded.
const MISSPELT: f64 = 0.7;

/// Words for a name that is not among `known`, offering the nearest one.
pub(crate) fn unknown_name<S: AsRef<str>>(
    what: &str,
    name: &str,
    known: impl IntoIterator<Item = S>,
) -> String {
    let name = clipped(name);
    let (lower, words) = (name.to_lowercase(), words_of(name));
    let joined = words.concat();
    let likeness = |other: &str| {
        let other = clipped(other).to_lowercase();
        let spelling = strsim::normalized_damerau_levenshtein(&lower, &other);
        let is_synonym = SYNONYMS.iter().any(|(ours, theirs)| *ours == other && theirs.contains(&&*joined));
        // `easeInQuad` holds every word of `quad_in`.
        let is_within = spelling <= MISSPELT
            && other.len() > 2
            && other.split('_').all(|word| words.iter().any(|own| own == word));
        let shared = if is_within { other.split('_').count() } else { 0 };
        (spelling > MISSPELT, is_synonym, shared, spelling + strsim::jaro_winkler(&lower, &other))
    };
    let nearest = known
        .into_iter()
        .map(|other| (likeness(other.as_ref()), other))
        .reduce(|best, next| if next.0 > best.0 { next } else { best });
    match nearest {
        Some((_, other)) => format!("unknown {what} '{name}'; did you mean '{}'?", other.as_ref()),
        None => format!("unknown {what} '{name}'; there are none"),
    }
}

/// A script can make a name of any length, and the distance is quadratic.
fn clipped(name: &str) -> &str {
    name.char_indices().nth(80).map_or(name, |(end, _)| &name[..end])
}

/// The parts of `snake_case`, `kebab-case` or `camelCase`, in lower case.
fn words_of(name: &str) -> Vec<String> {
    let mut spaced = String::new();
    for (before, letter) in std::iter::once(' ').chain(name.chars()).zip(name.chars()) {
        spaced.extend((before.is_lowercase() && letter.is_uppercase()).then_some(' '));
        spaced.push(letter);
    }
    spaced.split([' ', '_', '-', '.']).map(str::to_lowercase).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::ease::Ease;

    #[test]
    fn names_from_other_tools_lead_to_ours() {
        let eases = Ease::all().map(|(name, _)| name);
        let others = "rate per_distance process length normalize size radius0 lifetime time capacity";
        let known: Vec<_> = eases.chain(others.split(' ').map(String::from)).collect();
        for (written, meant) in [
            ("easeInQuad", "quad_in"),
            ("ease-in-out-cubic", "cubic_in_out"),
            ("OutBack", "back_out"),
            ("quad_ni", "quad_in"),
            ("cubic_in_ot", "cubic_in_out"),
            ("update", "process"),
            ("maxParticles", "capacity"),
            ("magnitude", "length"),
            ("start_size", "size"),
            ("life_time", "lifetime"),
            ("rateOverDistance", "per_distance"),
            ("radius", "radius0"),
        ] {
            let message = unknown_name("name", written, &known);
            assert!(message.ends_with(&format!("did you mean '{meant}'?")), "{message}");
        }
    }
}
