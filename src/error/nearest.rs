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
/// Below this share, and with nothing else in common, a name is too far off to guess at.
const RECOGNISABLE: f64 = 0.6;
/// The most names that a message lists.
const MOST_LISTED: usize = 60;

/// A known name that is near enough to offer.
pub(crate) struct Guess<'a> {
    pub name: &'a str,
    /// If not, the user may well have meant something new.
    is_misspelt: bool,
}

/// Words for a name that is not among `known`, offering the nearest one or else listing them.
pub(crate) fn unknown_name<S: AsRef<str>>(
    what: &str,
    name: &str,
    known: impl IntoIterator<Item = S>,
) -> String {
    let (name, known) = (clipped(name), Vec::from_iter(known));
    match nearest(name, &known) {
        Some(guess) => format!("unknown {what} '{name}'; did you mean '{}'?", guess.name),
        None => format!("unknown {what} '{name}'; {}", listing(&known)),
    }
}

/// Words for an attribute that is not among `known`.
pub(crate) fn unknown_attribute<'a>(name: &str, known: impl Iterator<Item = &'a str>) -> String {
    let known = Vec::from_iter(known);
    let words = unknown_name("attribute", name, &known);
    match nearest(name, &known) {
        Some(guess) if guess.is_misspelt => words,
        _ => format!("{words} (to add it, declare it in the emitter: attributes = {{ {name:.80} = 0 }})"),
    }
}

fn listing<S: AsRef<str>>(known: &[S]) -> String {
    let mut names: Vec<_> = known.iter().take(MOST_LISTED).map(|name| clipped(name.as_ref())).collect();
    let more = format!("{} more", known.len() - names.len());
    names.extend((known.len() > MOST_LISTED).then_some(more.as_str()));
    match &names[..] {
        [] => "there are none".to_owned(),
        [only] => format!("there is only {only}"),
        [others @ .., last] => format!("there are {} and {last}", others.join(", ")),
    }
}

pub(crate) fn nearest<'a, S: AsRef<str>>(name: &str, known: &'a [S]) -> Option<Guess<'a>> {
    let (lower, words) = (clipped(name).to_lowercase(), words_of(clipped(name)));
    let joined = words.concat();
    let rank = |known: &'a S| {
        let other = clipped(known.as_ref()).to_lowercase();
        let spelling = strsim::normalized_damerau_levenshtein(&lower, &other);
        let is_misspelt = spelling > MISSPELT;
        let is_synonym = SYNONYMS.iter().any(|(ours, theirs)| *ours == other && theirs.contains(&&*joined));
        // `easeInQuad` holds every word of `quad_in`.
        let is_within = !is_misspelt
            && other.len() > 2
            && other.split('_').all(|word| words.iter().any(|own| own == word));
        let shared = if is_within { other.split('_').count() } else { 0 };
        let is_abbreviated = lower.len() > 2 && other.starts_with(&lower);
        let rank = (is_misspelt, is_synonym, shared, spelling + strsim::jaro_winkler(&lower, &other));
        let is_near = spelling >= RECOGNISABLE || is_synonym || is_within || is_abbreviated;
        is_near.then_some((rank, Guess { name: known.as_ref(), is_misspelt }))
    };
    let best = known.iter().filter_map(rank).reduce(|best, next| if next.0 > best.0 { next } else { best });
    best.map(|(_, guess)| guess)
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
            ("cap", "capacity"),
        ] {
            let message = unknown_name("name", written, &known);
            assert!(message.ends_with(&format!("did you mean '{meant}'?")), "{message}");
        }
    }

    #[test]
    fn a_name_that_is_far_from_all_gets_the_list() {
        let words = |known: &[&str]| unknown_name("field", "ribbon", known);
        assert_eq!(words(&[]), "unknown field 'ribbon'; there are none");
        assert_eq!(words(&["duration"]), "unknown field 'ribbon'; there is only duration");
        assert_eq!(
            words(&["duration", "rotation", "rate"]),
            "unknown field 'ribbon'; there are duration, rotation and rate"
        );
        assert!(words(&["rate"; 1000]).ends_with(", rate and 940 more"));
    }
}
