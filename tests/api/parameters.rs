//! Curves, ranges, bright colours and handles, as parameters.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use ennead::glam::Vec3;
use ennead::{Effect, Options, Source, Value};

use crate::{load, numbers, reload};

/// The effect, and how often its top level has run.
fn counting_loads(script: &str, interpret: bool) -> (Effect, impl Fn() -> usize) {
    let (mut options, loads) = (Options::default(), Arc::new(AtomicUsize::new(0)));
    let heard = loads.clone();
    (options.interpret, options.on_message) = (interpret, Arc::new(move |_| _ = heard.fetch_add(1, Relaxed)));
    (Effect::load(Source::text("main.lua", &format!("print() {script}")), options).unwrap(), move || {
        loads.load(Relaxed)
    })
}

#[test]
fn a_curve_that_the_top_level_holds_takes_new_keys_with_no_reload() {
    let script = "local params = fx.params { grow = curve { 1, 1 } }
        local held for _, value in pairs(params) do held = value end
        fx.on('step', function() assert(params.grow == held) end)
        fx.emitter { name = 'e', process = over_life { size = params.grow } }:emit(1, { lifetime = 10, size = 2 })";
    for interpret in [false, true] {
        let (mut effect, loads) = counting_loads(script, interpret);
        // The last is a smoothstep, four tenths of the way along.
        for (keys, factor) in [("0;10", 1.0), ("0:0;0.4:6;1:0", 3.0), ("7", 7.0), ("0;1;smooth", 0.352)] {
            effect.set_parameter("grow", keys).unwrap();
            effect.advance(1.0).unwrap();
            assert!((numbers(&effect, "size")[0] - 2.0 * factor).abs() < 1e-4, "{keys}");
        }
        effect.seek(2.0).unwrap();
        assert!((numbers(&effect, "size")[0] - 6.0).abs() < 1e-4);
        assert_eq!(loads(), 1);
    }
}

#[test]
fn a_curve_that_the_top_level_calls_reloads_it() {
    for user in ["local size = params.grow(0.5)", "fx.emitter { trail = { width = params.grow } }"] {
        let script = format!("local params = fx.params {{ grow = curve {{ 1, 1 }} }} fx.emitter {{}} {user}");
        let (mut effect, loads) = counting_loads(&script, false);
        effect.set_parameter("grow", "0;1").unwrap();
        assert_eq!(loads(), 2, "{user}");
    }
}

#[test]
fn each_sort_reaches_hooks_and_outlives_a_reload() {
    let script = "local params = fx.params {
          span = { range = { 1, 2 } }, glow = { '#f00', intensity = 4 }, at = { vec3(1, 2, 3), handle = true },
          tint = curve { '#000', '#fff' } }
        fx.emitter { name = 'e', process = function(p)
          p.scale, p.color, p.position = vec3(params.span[1], params.span[2], params.tint(0.25).y), params.glow, params.at
        end }:emit(1, { lifetime = 9 })";
    let mut effect = load(script);
    let seen = |effect: &mut Effect| {
        effect.step().map(|()| ["scale", "color", "position"].map(|name| numbers(effect, name))).unwrap()
    };
    assert_eq!(seen(&mut effect), [[1.0, 2.0, 0.25], [4.0, 0.0, 0.0], [1.0, 2.0, 3.0]]);
    for (name, value) in [("span", "-3, 5"), ("glow", "#0f0*2.5"), ("at", "4,5,6"), ("tint", "0,8,0;#000")] {
        effect.set_parameter(name, value).unwrap();
    }
    reload(&mut effect, script);
    assert_eq!(seen(&mut effect), [[-3.0, 5.0, 6.0], [0.0, 2.5, 0.0], [4.0, 5.0, 6.0]]);
    for (name, value) in effect.parameters() {
        let mut other = load(script);
        other.set_parameter(&name, value.to_string()).unwrap();
        assert!(other.parameters().contains(&(name, value)));
    }
    effect.set_parameter("glow", Value::Color(Vec3::Z)).unwrap();
    assert_eq!(seen(&mut effect)[1], [0.0, 0.0, 4.0]);
}

#[test]
fn an_instance_takes_a_curve_and_a_range() {
    let mut effect = load(
        "local part = fx.effect(function(given)
          fx.emitter { name = 'e', process = function(p) p.size = given.grow(0.5) + given.span[2] end }:emit(1)
        end)
        local one = part:play { params = { grow = fx.params { grow = curve { 0, 0 } }.grow, span = { 1, 10 } } }
        fx.run(function() fx.wait(0.2) one:set('grow', curve { 6 }) end)",
    );
    effect.set_parameter("grow", "0;4").unwrap();
    let sizes =
        [0.1, 0.3].map(|seconds| effect.advance(seconds).map(|_| numbers(&effect, "size")[0]).unwrap());
    assert_eq!(sizes, [12.0, 16.0]);
}

#[test]
fn what_does_not_fit_is_refused_with_the_form_that_would() {
    let mut effect = load(
        "fx.params { c = curve { 0 }, g = curve { '#000' }, r = { range = { 1, 2 } }, b = { '#fff', intensity = 1 } } fx.emitter {}",
    );
    let long = vec!["1"; 257].join(";");
    for (name, value, words) in [
        ("c", "1:0;0:1", "in order of time"),
        ("c", "#fff;#000", "0:0;0.2:1;1:0"),
        ("c", "0;nan", "keys"),
        ("c", &long, "up to 256"),
        ("g", "#fff;1", "colours"),
        ("r", "1", "two numbers"),
        ("b", "#fff*-1", "#ff8800*4"),
    ] {
        let fault = effect.set_parameter(name, value).unwrap_err();
        assert!(fault.message().contains(words), "{fault}");
    }
    for (declared, words) in [
        ("function(t) return t end", "only if that is a curve of plain keys"),
        ("curve { 0, function() return 1 end }", "only if that is a curve of plain keys"),
        ("curve(table.create(257, 1))", "too many keys in the curve 'x'"),
        ("{ curve { 0 }, smooth = true }", "it belongs to a curve"),
        ("curve { 0, smooth = 1 }", "smooth must be true or false"),
        ("{ 1, range = { 0, 2 } }", "a slider's ends are min and max"),
        ("{ range = { 1 } }", "two finite numbers"),
        ("{ 1, 2 }", "a range is { range = { 1, 2 } }"),
        ("{ 1, intensity = 2 }", "a hex colour"),
        ("{ '#fff', handle = true }", "must be a vec3"),
    ] {
        let source = Source::text("main.lua", &format!("fx.params {{\n  x = {declared},\n}}"));
        let fault = Effect::load(source, Options::default()).unwrap_err();
        assert!(fault.message().contains(words) && fault.line() == Some(2), "{declared}: {fault}");
    }
}
