//! Saving changes the values, and nothing else.

use std::fs;
use std::path::{Path, PathBuf};

use glam::{DVec3, Vec3};
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use super::{Saved, save};
use crate::effect::{Curve, CurveKey, Value};
use crate::math::color::parse_hex;
use crate::{Effect, Options, Source};

/// Writes scripts in many styles. Each literal lies between `⟦` and `⟧`.
struct Author(Xoshiro256PlusPlus);

const CHOICES: [&str; 4] = ["plain", "it's \"odd\"", "불\\", "two\nlines"];

impl Author {
    fn any(&mut self, choices: &[&str]) -> String {
        (*choices.choose(&mut self.0).unwrap()).into()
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
        let key = self.any(&[name, name, &format!("['{name}']"), &format!("[ \"{name}\" ]")]);
        format!("{key}{}={}{value}", self.gap(), self.gap())
    }

    fn number(&mut self) -> String {
        format!("⟦{}⟧", self.any(&["0", "1", "-2.5", "- 3", ".5", "1e-3", "0x1F", "1_000", "0b11", "7."]))
    }

    fn color(&mut self) -> String {
        format!("⟦{}⟧", self.any(&["'#f80'", "\"#10A0FF\"", "[[#123456]]", "'\\35fff'"]))
    }

    fn vector(&mut self) -> String {
        let parts = [(); 3].map(|()| self.gap() + &self.number());
        format!("{}({})", self.any(&["vec3", "vec3 ", "vector.create"]), parts.join(","))
    }

    /// All of a curve counts as its literal, since keys come and go. Comments lie only between its keys.
    fn curve(&mut self, is_color: bool) -> String {
        let (count, has_times) = (self.0.random_range(1..6), self.0.random());
        let mut items = Vec::new();
        for index in 0..count {
            let colors =
                [self.color(), "vec3(1, .5,0)".into(), "rgb('#f80') * 4".into(), "rgb '#08f'".into()];
            let value = if is_color { colors.choose(&mut self.0).unwrap().clone() } else { self.number() };
            items.push(if has_times {
                self.any(&["{ 0.@, # }", "{0.@;#,}"])
                    .replace('@', &(2 * index).to_string())
                    .replace('#', &value)
            } else {
                value
            });
        }
        if self.0.random() {
            let smooth = self.any(&["smooth = true", "smooth=false"]);
            items.insert(self.0.random_range(0..=count), smooth);
        }
        let keys = self.table(items).replace(['⟦', '⟧'], "");
        self.any(&["curve ⟦#⟧", "curve(⟦#⟧)"]).replace('#', &keys)
    }

    fn parameter(&mut self) -> String {
        let (default, mut details) = match self.0.random_range(0..9) {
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
        if self.0.random() {
            details.extend(["min = math.min(1, 2)", "doc = `{1}, {({ 2, 3 })[1]} }`"].map(String::from));
        }
        match default {
            Some(default) if details.is_empty() => return default,
            Some(default) => details.insert(self.0.random_range(0..=details.len()), default),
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
        ]);
        let choices = "local CHOICES = { 'plain', 'it\\'s \"odd\"', '\\u{BD88}\\\\', 'two\\nlines' }";
        let start =
            self.any(&["", "#!/usr/bin/env ennead run\n", "--!strict\n", "-- fx.params { p0 = 1 } é\n"]);
        format!(
            "{start}{choices}\n{}\nlocal decoy = {{ p0 = 1 }}{}",
            call.replace('@', &self.table(fields)),
            self.any(&["", "\n", " -- é"])
        )
    }

    fn new_number(&mut self) -> f64 {
        *[0.25, -4.0, 1e-9, 123_456.789, 1e21, self.0.random()].choose(&mut self.0).unwrap()
    }

    fn new_color(&mut self) -> Vec3 {
        parse_hex(&format!("#{:06x}", self.0.random_range(0..1 << 24))).unwrap()
    }

    fn new_curve(&mut self, old: &Curve) -> Curve {
        let mut keys = old.keys.to_vec();
        for _ in 0..self.0.random_range(0..4) {
            let (at, bright) = (self.0.random_range(0..keys.len()), self.new_color() * 3.5);
            let color =
                [self.new_color(), bright, Vec3::new(4.0, 0.0, 0.0)].choose(&mut self.0).unwrap().as_dvec3();
            let key = CurveKey {
                time: self.0.random(),
                value: if old.is_color { color } else { DVec3::splat(self.new_number()) },
            };
            match self.0.random_range(0..4) {
                0 if keys.len() > 1 => _ = keys.remove(at),
                1 => keys[at].value = key.value,
                2 => keys[at].time = key.time,
                _ => keys.push(CurveKey { time: 1.2 * key.time - 0.1, ..key }),
            }
            keys.sort_by(|a, b| a.time.total_cmp(&b.time));
        }
        Curve { keys: keys.into(), is_color: old.is_color, is_smooth: self.0.random() }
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
    let Some(rest) = bytes.strip_prefix(&pieces[0][..]) else { return false };
    if pieces.len() == 1 {
        rest.is_empty()
    } else {
        (1..=rest.len()).any(|skipped| is_made_of(&rest[skipped..], &pieces[1..]))
    }
}

fn open(path: &Path) -> Effect {
    Effect::load(Source::file(path), Options::default()).unwrap_or_else(|fault| {
        panic!("{fault}\n{}", crate::syntax::text_of(&fs::read(fault.file().unwrap()).unwrap()))
    })
}

fn saved(effect: &Effect) -> Saved {
    save(&effect.recipe.files, &effect.described_parameters())
}

#[test]
fn a_saved_script_loads_with_the_tuned_values_and_is_otherwise_as_it_was() {
    let folder = tempfile::tempdir().unwrap();
    let (main, module) = (folder.path().join("main.lua"), folder.path().join("look.lua"));
    for seed in 0..250 {
        let author = &mut Author(Xoshiro256PlusPlus::seed_from_u64(seed));
        let scripts = [
            author.script(&["p0", "p1", "p2"]) + "\nrequire 'look' fx.emitter {}",
            author.script(&["q0", "q1"]),
        ];
        let files = [(&main, &scripts[0]), (&module, &scripts[1])].map(|(path, script)| {
            let form = Form {
                line_ending: ["\n", "\r\n", "\r"].choose(&mut author.0).unwrap(),
                encoding: author.0.random_range(0..6),
            };
            fs::write(path, [form.mark(), form.bytes(&script.replace(['⟦', '⟧'], ""))].concat()).unwrap();
            (path, script, form)
        });
        let mut effect = open(&main);
        for (name, value) in effect.parameters() {
            effect.set_parameter(&name, author.tune(&value)).unwrap();
        }
        let refusals = saved(&effect).refusals;
        assert!(refusals.is_empty(), "{seed}: {refusals:?}\n{scripts:?}");
        assert_eq!(open(&main).parameters(), effect.parameters(), "{seed}");
        for (path, script, form) in files {
            let mut pieces: Vec<_> =
                script.split(['⟦', '⟧']).step_by(2).map(|piece| form.bytes(piece)).collect();
            pieces[0].splice(..0, form.mark());
            let bytes = fs::read(path).unwrap();
            let text = crate::syntax::text_of(&bytes);
            assert!(is_made_of(&bytes, &pieces), "{seed}, {form:?}:\n{script}\n{text}");
            assert_eq!(
                text.matches("--").count(),
                script.matches("--").count() + usize::from(script.starts_with('#')),
                "{seed}"
            );
            let count = |part: &str| {
                bytes.windows(form.bytes(part).len()).filter(|own| **own == form.bytes(part)).count()
            };
            assert_eq!(count("\n"), text.matches('\n').count(), "{seed}: a line ends in another way");
        }
    }
}

struct Tuned {
    _folder: tempfile::TempDir,
    path: PathBuf,
    effect: Effect,
}

/// `fields` are those of `fx.params`, whose parameter `x` is then set.
fn tuned(fields: &str, value: &str) -> Tuned {
    let _folder = tempfile::tempdir().unwrap();
    let path = _folder.path().join("main.lua");
    fs::write(&path, format!("local peak = 2 fx.emitter {{}}\nfx.params {fields}")).unwrap();
    let mut effect = open(&path);
    effect.set_parameter("x", value).unwrap();
    Tuned { _folder, path, effect }
}

impl Tuned {
    fn fields(&self) -> String {
        fs::read_to_string(&self.path).unwrap().split_once("fx.params ").unwrap().1.into()
    }

    /// The cause and the values of the one refusal.
    #[track_caller]
    fn refusal(&self) -> String {
        let (before, saved) = (self.fields(), saved(&self.effect));
        assert!(saved.files.is_empty() && saved.refusals.len() == 1 && self.fields() == before, "{before}");
        format!("{}: {}", saved.refusals[0].cause, saved.refusals[0].values)
    }
}

#[test]
fn only_what_has_changed_is_rewritten_and_in_the_scripts_own_style() {
    for (before, value, after) in [
        ("vec3(math.pi, 1.50, 0)", "3.1415927,1.5,-2", "vec3(math.pi, 1.50, -2)"),
        ("{ '#FF8800', intensity = peak }", "#00aaff", "{ '#00AAFF', intensity = peak }"),
        ("curve { 0, peak, 0 }", "0;2;0.5", "curve { 0, peak, 0.5 }"),
        ("curve { 0, 1, 0 }", "0;1;smooth", "curve { 0, 1, smooth = true }"),
        ("curve { 0, peak }", "0:0;0.2:1;1:2", "curve { { 0, 0 }, { 0.2, 1 }, { 1, peak } }"),
        ("curve { '#fff', '#000' }", "#fff;4,0,0", "curve { '#fff', rgb('#ff0000') * 4 }"),
        (
            "curve {\n  { 0, 1 }, -- lit\n  { 1, 0 }, -- out\n}",
            "0:1;0.5:3;1:0",
            "curve {\n  { 0, 1 }, -- lit\n  { 0.5, 3 },\n  { 1, 0 }, -- out\n}",
        ),
        (
            "curve {\n  { 0, 1 },\n  { 0.5, 3 },\n  { 1, 0 },\n}",
            "0:1;1:0",
            "curve {\n  { 0, 1 },\n  { 1, 0 },\n}",
        ),
    ] {
        let tuned = tuned(&format!("{{ x = {before} }}"), value);
        assert_eq!(saved(&tuned.effect).files.len(), 1, "{before}");
        assert_eq!(tuned.fields(), format!("{{ x = {after} }}"));
    }
}

#[test]
fn a_value_that_the_script_works_out_is_left_with_what_to_put_there() {
    for (fields, value, words) in [
        (
            "{ x = peak * 2 }",
            "5",
            "main.lua:2: the script works out 'x' from `peak * 2`. Change that by hand, to give this: x = 5,",
        ),
        ("{ x = {\nvec3(0, peak, 0) } }", "1,1,1", "main.lua:3: the script works out 'x' from `peak`"),
        ("{ x = curve { 0, peak } }", "0;1;0;smooth", "x = curve { 0, 1, 0, smooth = true },"),
        ("{ x = { range = table.clone { 1, 2 } } }", "1,3", "x = { range = { 1, 3 } },"),
        ("(table.freeze({ ['x' .. ''] = 1 }))", "5", "'x' is not written in this call"),
        ("((function(t) t.x += 1 return t end) { x = 1 })", "5", "x = 5,"),
        ("{ x = '#f80' }", "4,0,0", "x = rgb(\"#ff0000\") * 4,"),
    ] {
        let refusal = tuned(fields, value).refusal();
        assert!(refusal.contains(words), "{refusal}");
    }
    let mut both = tuned("{ x = peak, y = 1 }", "5");
    both.effect.set_parameter("y", 6).unwrap();
    assert_eq!((saved(&both.effect).refusals.len(), both.fields()), (1, "{ x = peak, y = 6 }".into()));
}

#[test]
fn an_edit_since_the_load_a_read_only_file_and_a_built_in_effect_are_left_alone() {
    let edited = tuned("{ x = 1 }", "5");
    fs::write(&edited.path, "fx.params { x = 1 } -- newer").unwrap();
    assert!(edited.refusal().contains("has changed since it was loaded"));

    let locked = tuned("{ x = 1 }", "5");
    let mut permissions = locked.path.metadata().unwrap().permissions();
    permissions.set_readonly(true);
    fs::set_permissions(&locked.path, permissions).unwrap();
    assert!(
        locked.refusal().ends_with("is read-only. Make it writable, or put these in a copy of it: x = 5,")
    );

    let built_in = Effect::load_with(
        Source::builtin("sphere_flow").unwrap(),
        Options::default(),
        &[("speed", 3.into())],
    );
    let refusal = &saved(&built_in.unwrap()).refusals[0];
    assert!(
        refusal.cause.contains("ennead new mine.lua --from sphere_flow") && refusal.values == "speed = 3,"
    );
}

#[test]
#[cfg(unix)]
fn permissions_and_links_stay() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let links: [fn(PathBuf, PathBuf) -> std::io::Result<()>; 2] = [symlink, fs::hard_link];
    for (link, is_symbolic) in links.into_iter().zip([true, false]) {
        let mut tuned = tuned("{ x = 1000 }", "5");
        let other = tuned.path.with_file_name("other.lua");
        fs::set_permissions(&tuned.path, fs::Permissions::from_mode(0o751)).unwrap();
        link(tuned.path.clone(), other.clone()).unwrap();
        tuned.effect =
            Effect::load_with(Source::file(&other), Options::default(), &[("x", 5.into())]).unwrap();
        assert_eq!((saved(&tuned.effect).files.len(), tuned.fields()), (1, "{ x = 5 }".into()));
        assert_eq!(
            (other.is_symlink(), other.metadata().unwrap().permissions().mode() & 0o777),
            (is_symbolic, 0o751)
        );
        assert_eq!(other.parent().unwrap().read_dir().unwrap().count(), 2);
    }
}

#[test]
fn an_editor_draws_the_curve_that_the_script_has() {
    for keys in ["0;1;0.2;0.3", "0:1;0.1:5;0.1:-1;0.9:0;smooth", "#f00;#0f8;2,3,4;smooth", "0.5:3;smooth"] {
        let script = format!(
            "local params = fx.params {{ x = curve {{ {} }} }}
            fx.emitter {{ process = function(p) p.velocity = vector.one * params.x(p.id / 32 - 0.1) end }}:emit(40)",
            if keys.contains('#') { "'#000'" } else { "0" }
        );
        let mut effect =
            Effect::load_with(Source::text("main.lua", &script), Options::default(), &[("x", keys.into())])
                .unwrap();
        effect.step().unwrap();
        let (Value::Curve(curve), pool) =
            (&effect.parameters()[0].1, effect.emitters().next().unwrap().pools().next().unwrap())
        else {
            panic!("{keys}")
        };
        for at in 0..40 {
            let own =
                Vec3::from_array([0, 1, 2].map(|axis| pool.attribute("velocity").unwrap()[axis].get(at)));
            assert!(
                own.abs_diff_eq(curve.at(pool.id(at) as f64 / 32.0 - 0.1).as_vec3(), 1e-4),
                "{keys} at {at}"
            );
        }
    }
}
