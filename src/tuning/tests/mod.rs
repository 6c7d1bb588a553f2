//! Saving changes the values, and nothing else.

mod fuzz;

use std::fs;
use std::path::{Path, PathBuf};

use glam::Vec3;

use super::{Saved, save};
use crate::effect::Value;
use crate::{Effect, Options, Source};

fn open(path: &Path) -> Effect {
    Effect::load(Source::file(path), Options::default()).unwrap_or_else(|fault| {
        panic!("{fault}\n{}", crate::syntax::text_of(&fs::read(fault.file().unwrap()).unwrap()))
    })
}

fn saved(effect: &Effect) -> Saved {
    save(&effect.recipe.files, &effect.described_parameters())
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
        ("{ x = { '#f80', intensity = 2 } }", "4,0,0", "x = { \"#ff0000\", intensity = 8 },"),
        (
            "{} local t = { x = 1 } do local t = { x = 1 } end fx.params(t)",
            "5",
            "is not written in this call",
        ),
        ("{} local u, t = { x = 1 }, { x = 1 } fx.params(t)", "5", "is not written in this call"),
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
