//! A seeded fuzzer of saving. However a script is written, each value is saved or comes back as Lua that gives it,
//! and every other byte stays.

use std::fs;
use std::path::Path;

use glam::{DVec3, Vec3};
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use super::{open, saved};
use crate::effect::{Curve, CurveKey, Value};
use crate::math::color::parse_hex;
use crate::seeds::seeds;
use crate::syntax::text_of;
use crate::tuning::literal::declaration;
use crate::{Effect, Options, Source};

/// Writes scripts in many styles. Each literal lies between `⟦` and `⟧`.
struct Author {
    random: Xoshiro256PlusPlus,
    /// Whether it may write what cannot be saved.
    is_awkward: bool,
}

const MARKS: [char; 2] = ['⟦', '⟧'];
const CHOICES: [&str; 4] = ["plain", "it's \"odd\"", "불\\", "two\nlines"];

impl Author {
    fn any(&mut self, choices: &[&str]) -> String {
        (*choices.choose(&mut self.random).unwrap()).into()
    }

    /// Now and then, one of `choices` in place of what is `plain`.
    fn or_awkward(&mut self, plain: String, choices: &[&str]) -> String {
        if self.is_awkward && self.random.random_bool(0.2) { self.any(choices) } else { plain }
    }

    fn gap(&mut self) -> String {
        self.any(&[
            "",
            " ",
            " ",
            "\t",
            "\n    ",
            " -- é }, p0 = 9\n",
            " --[[ 불 { \" ]] ",
            "--[==[ ]] \n ]==]",
        ])
    }

    fn table(&mut self, items: Vec<String>) -> String {
        let (mut text, count) = (format!("{{{}", self.gap()), items.len());
        for (at, item) in items.into_iter().enumerate() {
            let separator = self.any(&[",", ",", ";", ""][..if at + 1 < count { 3 } else { 4 }]);
            text += &format!("{item}{}{separator}{}", self.gap(), self.gap());
        }
        text + "}"
    }

    fn field(&mut self, name: &str, value: &str) -> String {
        let keys =
            [name, name, &format!("['{name}']"), &format!("[ \"{name}\" ]"), &format!("[ [[{name}]] ]")];
        let key = self.any(&keys[if name == "end" || name.contains(' ') { 2 } else { 0 }..]);
        format!("{key}{}={}{value}", self.gap(), self.gap())
    }

    fn number(&mut self) -> String {
        let plain =
            self.any(&["0", "1", "-2.5", "- 3", ".5", "1e-3", "0x1F", "1_000", "0b11", "7.", "-0", "2E+2"]);
        let worked_out = [
            "2 * 3",
            "(5)",
            "math.pi",
            "5 :: number",
            "if fx then 1 else 2",
            "- -3",
            "-2 ^ 2",
            "math.max(1, 2)",
        ];
        self.or_awkward(format!("⟦{plain}⟧"), &worked_out)
    }

    fn color(&mut self) -> String {
        let plain =
            self.any(&["'#f80'", "\"#10A0FF\"", "[[#123456]]", "'\\35fff'", "[=[\n#abc]=]", "'#fa0\\z\n '"]);
        self.or_awkward(format!("⟦{plain}⟧"), &["'#f8' .. '0'", "('#f80')", "`#f80`", "('#F80'):lower()"])
    }

    fn vector(&mut self) -> String {
        let parts = [(); 3].map(|()| self.gap() + &self.number());
        let plain = format!("{}({})", self.any(&["vec3", "vec3 ", "vector.create"]), parts.join(","));
        self.or_awkward(
            plain,
            &["vector.one", "vec3(1, 2, 3) * 2", "-vec3(1, 2, 3)", "vec3(unpack { 1, 2, 3 })"],
        )
    }

    /// All of a curve counts as its literal, since keys come and go. Comments lie only between its keys.
    fn curve(&mut self, is_color: bool) -> String {
        let (count, has_times) = (self.random.random_range(1..6), self.random.random());
        let mut items = Vec::new();
        for index in 0..count {
            let colors =
                [self.color(), "vec3(1, .5,0)".into(), "rgb('#f80') * 4".into(), "rgb '#08f'".into()];
            let value =
                if is_color { colors.choose(&mut self.random).unwrap().clone() } else { self.number() };
            items.push(if has_times {
                self.any(&["{ 0.@, # }", "{0.@;#,}"])
                    .replace('@', &(2 * index).to_string())
                    .replace('#', &value)
            } else {
                value
            });
        }
        if self.random.random() {
            let smooth = self.any(&["smooth = true", "smooth=false"]);
            items.insert(self.random.random_range(0..=count), smooth);
        }
        let keys = self.table(items).replace(MARKS, "");
        self.any(&["curve ⟦#⟧", "curve(⟦#⟧)"]).replace('#', &keys)
    }

    fn parameter(&mut self) -> String {
        let (default, mut details) = match self.random.random_range(0..9) {
            0 => (Some(self.number()), vec![]),
            1 => (Some(self.any(&["⟦true⟧", "⟦false⟧"])), vec![]),
            2 => (Some(self.vector()), vec![]),
            3 => (Some(self.color()), vec![]),
            4 => (Some(self.any(&["⟦'plain'⟧", "⟦\"plain\"⟧"])), vec!["choices = CHOICES".into()]),
            5 => (Some(self.color()), vec![self.field("intensity", "⟦4⟧")]),
            6 => {
                let ends = vec![self.number(), self.number()];
                let ends = self.table(ends);
                (None, vec![self.field("range", &ends)])
            }
            sort => (Some(self.curve(sort == 7)), vec![]),
        };
        if self.random.random() {
            details.extend(["min = math.min(1, 2)", "doc = `{1}, {({ 2, 3 })[1]} }`"].map(String::from));
        }
        match default {
            Some(default) if details.is_empty() => return default,
            Some(default) => details.insert(self.random.random_range(0..=details.len()), default),
            None => {}
        }
        self.table(details)
    }

    fn script(&mut self, names: &[&str]) -> String {
        let fields = names.iter().map(|name| (name, self.parameter())).collect::<Vec<_>>();
        let fields = fields.into_iter().map(|(name, value)| self.field(name, &value)).collect();
        let call = self.any(&[
            "local params = fx.params @",
            "local params = fx.params(@)",
            "local params = fx\n  .params\n  @",
            "local params = @\nlocal own = fx.params( params )",
            "local declare = fx.params\ndeclare @",
            "local function twice(t) return t end twice { p0 = 1, q0 = 1 } fx.params@",
            "if false then\n  fx.params { p0 = 1, q0 = 1 }\nelse\n  fx.params @\nend",
            "local t: { [string]: any } = @ fx.params(t)",
            "local t = @\nt = fx.params(t)",
            "local t = @\nlocal other = {} other.t = %\nfor _ = 1, 2 do end fx.params(t)",
        ]);
        let misleading = [
            "local t = @\ndo local t = % end\nfx.params(t)",
            "local t = @\nlocal other = { t = % }\nfx.params(t)",
            "local other, t = %, @\nfx.params(t)",
            "local t = @\nif not fx then t = % else fx.params(t) end",
            "if fx then fx.params @ else fx.params % end",
            "fx.params(table.clone @)",
        ];
        // A table at `%` is the same as the one that counts.
        let (call, table) = (self.or_awkward(call, &misleading), self.table(fields));
        let choices = "local CHOICES = { 'plain', 'it\\'s \"odd\"', '\\u{BD88}\\\\', 'two\\nlines' }";
        let start =
            self.any(&["", "#!/usr/bin/env ennead run\n", "--!strict\n", "-- fx.params { p0 = 1 } é\n"]);
        format!(
            "{start}{choices}\n{}\nlocal decoy = {{ p0 = 1 }}{}",
            call.replace('@', &table).replace('%', &table.replace(MARKS, "")),
            self.any(&["", "\n", " -- é"])
        )
    }

    fn new_number(&mut self) -> f64 {
        let any = self.random.random_range(-1.0..1.0) * 10_f64.powi(self.random.random_range(-50..37));
        *[0.25, -4.0, 0.0, 1e-9, 123_456.789, 1e21, self.random.random(), any]
            .choose(&mut self.random)
            .unwrap()
    }

    fn new_color(&mut self) -> Vec3 {
        parse_hex(&format!("#{:06x}", self.random.random_range(0..1 << 24))).unwrap()
    }

    fn new_curve(&mut self, old: &Curve) -> Curve {
        let mut keys = old.keys.to_vec();
        for _ in 0..self.random.random_range(0..4) {
            let (at, bright) = (self.random.random_range(0..keys.len()), self.new_color() * 3.5);
            let color = [self.new_color(), bright, Vec3::new(4.0, 0.0, 0.0)]
                .choose(&mut self.random)
                .unwrap()
                .as_dvec3();
            let key = CurveKey {
                time: self.random.random(),
                value: if old.is_color { color } else { DVec3::splat(self.new_number()) },
            };
            match self.random.random_range(0..4) {
                0 if keys.len() > 1 => _ = keys.remove(at),
                1 => keys[at].value = key.value,
                2 => keys[at].time = key.time,
                _ => keys.push(CurveKey { time: 1.2 * key.time - 0.1, ..key }),
            }
            keys.sort_by(|a, b| a.time.total_cmp(&b.time));
        }
        Curve { keys: keys.into(), is_color: old.is_color, is_smooth: self.random.random() }
    }

    fn tune(&mut self, old: &Value) -> Value {
        match old {
            Value::Number(_) => self.new_number().into(),
            Value::Bool(flag) => (!flag).into(),
            Value::Vector(vector) => vector.with_y(self.new_number() as f32).into(),
            Value::Color(_) => Value::Color(self.new_color()),
            Value::Bright(..) => Value::Bright(self.new_color(), self.new_number().abs() as f32),
            Value::Range(low, _) => Value::Range(*low, self.new_number()),
            Value::Curve(curve) => Value::Curve(self.new_curve(curve)),
            _ => self.any(&CHOICES).as_str().into(),
        }
    }
}

/// A way of turning text into a file.
#[derive(Clone, Copy, Debug)]
struct Form {
    line_ending: &'static str,
    encoding: u32,
}

impl Form {
    fn mark(self) -> Vec<u8> {
        if (1..=3).contains(&self.encoding) { self.bytes("\u{feff}") } else { Vec::new() }
    }

    fn bytes(self, text: &str) -> Vec<u8> {
        let text = text.replace('\n', self.line_ending);
        match self.encoding {
            2 => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            3 => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            4 => encoding_rs::WINDOWS_1252.encode(&text).0.into(),
            5 => encoding_rs::EUC_KR.encode(&text).0.into(),
            _ => text.into(),
        }
    }
}

/// Whether `bytes` are the pieces in order, with something between each two.
fn is_made_of(bytes: &[u8], pieces: &[Vec<u8>]) -> bool {
    let [first, between @ .., last] = pieces else { return bytes == pieces[0] };
    let rest = bytes.strip_prefix(&first[..]).and_then(|rest| rest.strip_suffix(&last[..]));
    let rest = between.iter().fold(rest, |rest, piece| {
        let rest = rest?.get(1..)?;
        Some(&rest[memchr::memmem::find(rest, piece)? + piece.len()..])
    });
    rest.is_some_and(|rest| !rest.is_empty())
}

/// Gives how many values were refused.
fn tune_and_save(seed: u64, folder: &Path) -> usize {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let author = &mut Author { is_awkward: random.random_bool(0.4), random };
    let (main, module) = (folder.join("main.lua"), folder.join("look.lua"));
    let scripts = [
        author.script(&["p0", "p1", "end"]) + "\nrequire 'look' fx.emitter {}",
        author.script(&["q0", "two words"]),
    ];
    let files = [(&main, &scripts[0]), (&module, &scripts[1])].map(|(path, script)| {
        let form = Form {
            line_ending: ["\n", "\r\n", "\r"].choose(&mut author.random).unwrap(),
            encoding: author.random.random_range(0..6),
        };
        fs::write(path, [form.mark(), form.bytes(&script.replace(MARKS, ""))].concat()).unwrap();
        (path, script, form)
    });
    let mut effect = open(&main);
    for (name, value) in effect.parameters() {
        effect.set_parameter(&name, author.tune(&value)).unwrap();
    }
    let refusals = saved(&effect).refusals;
    let case = format!("seed {seed}: {refusals:?}\n{}\n{}\n", scripts[0], scripts[1]);
    assert!(author.is_awkward || refusals.is_empty(), "{case}");

    let loaded = open(&main).parameters();
    for (parameter, (_, value)) in effect.described_parameters().iter().zip(&loaded) {
        let lua = declaration(parameter);
        let is_refused = refusals.iter().any(|refusal| refusal.values == lua);
        assert_eq!(value, if is_refused { &parameter.default } else { &parameter.value }, "{case}");
        if is_refused && parameter.choices.is_empty() {
            let source = Source::text("pasted.lua", &format!("fx.emitter {{}} fx.params {{ {lua} }}"));
            let pasted = Effect::load(source, Options::default()).expect(&case);
            assert_eq!(pasted.parameters()[0].1, parameter.value, "{case}");
        }
    }
    for (path, script, form) in files {
        let mut pieces: Vec<_> = script.split(MARKS).step_by(2).map(|piece| form.bytes(piece)).collect();
        pieces[0].splice(..0, form.mark());
        let bytes = fs::read(path).unwrap();
        let text = text_of(&bytes);
        assert!(is_made_of(&bytes, &pieces), "{case}{form:?}\n{text}");
        let comments = script.matches("--").count() + usize::from(script.starts_with('#'));
        assert_eq!(text.matches("--").count(), comments, "{case}{text}");
        let ending = form.bytes("\n");
        let endings = bytes.windows(ending.len()).filter(|own| **own == ending).count();
        assert_eq!(endings, text.matches('\n').count(), "{case}a line ends in another way");
    }
    refusals.len()
}

#[test]
fn a_saved_script_loads_with_the_tuned_values_and_is_otherwise_as_it_was() {
    let (folder, mut tried, mut refused) = (tempfile::tempdir().unwrap(), 0, 0);
    for seed in seeds(250) {
        let outcome = std::panic::catch_unwind(|| tune_and_save(seed, folder.path()));
        refused += outcome.unwrap_or_else(|_| panic!("that was seed {seed}"));
        tried += 1;
    }
    println!("{tried} saves of five values; {refused} values were refused");
    assert!(refused > 0);
}
