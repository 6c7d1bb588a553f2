//! `fx.keep` carries plain data over a reload that keeps particles, and over nothing else.

use ennead::{Effect, Event, Options, Source, Value};

use crate::{load, reload};

/// Its top level tells the steps and the loads that it has counted.
const COUNTER: &str = "local params = fx.params { rate = 0 } fx.emitter { rate = params.rate }
    local count = fx.keep('count', function() return { steps = 0, loads = 0 } end)
    count.loads += 1
    local at_load = count.steps
    fx.on('step', function() count.steps += 1 fx.send('', { a = at_load, b = count.steps, c = count.loads }) end)";

/// The values of the last event, after one more step.
fn told(effect: &mut Effect) -> Vec<f64> {
    effect.step().unwrap();
    let Some(Event::Sent { values, .. }) = std::iter::from_fn(|| effect.poll_event()).last() else {
        panic!("no event")
    };
    values
        .iter()
        .map(|(_, value)| if let Value::Number(number) = value { *number } else { f64::NAN })
        .collect()
}

#[test]
fn a_reload_carries_it_as_it_then_is_and_a_restart_or_a_seek_makes_it_anew() {
    let mut effect = load(COUNTER);
    effect.advance(0.5).unwrap();
    reload(&mut effect, COUNTER);
    assert_eq!(told(&mut effect), [30.0, 31.0, 2.0]);
    assert!(effect.reload_from(Source::text("main.lua", &format!("{COUNTER} error()"))).is_err());
    effect.set_parameter("rate", 1).unwrap();
    assert_eq!(told(&mut effect), [31.0, 32.0, 3.0]);
    effect.seek(0.25).unwrap();
    assert_eq!(told(&mut effect), [0.0, 16.0, 1.0]);
    // The change of a parameter is replayed, with its reload.
    effect.seek(1.0).unwrap();
    assert_eq!(told(&mut effect), [31.0, 61.0, 2.0]);
    reload(&mut effect, &format!("fx.scene {{ reload = 'replay' }} {COUNTER}"));
    assert_eq!(told(&mut effect), [31.0, 62.0, 2.0]);
    effect.restart().unwrap();
    assert_eq!(told(&mut effect), [0.0, 1.0, 1.0]);
}

#[test]
fn every_sort_of_plain_data_comes_through_with_its_sharing() {
    let mut effect = load(
        "fx.emitter {} fx.keep('number', function() return 7 end)
        local data = fx.keep('data', function()
          local shared = { 1, 2.5, 'a\\0\\255', true, vec3(1, 2, 3), quat.euler(0, 1, 0) }
          return { a = shared, b = shared, [shared] = 0 / 0, bytes = buffer.fromstring('abc') }
        end)
        data.itself = data fx.keep('again', function() return data.a end)",
    );
    reload(
        &mut effect,
        "fx.emitter {} local data = fx.keep('data', error) local list = data.a
        assert(fx.keep('number', error) == 7 and fx.keep('again', error) == list and fx.keep('data', error) == data)
        assert(data.itself == data and data.b == list and data[list] ~= data[list] and buffer.tostring(data.bytes) == 'abc')
        assert(#list == 6 and list[2] == 2.5 and list[3] == 'a\\0\\255' and list[4] and list[5] == vec3(1, 2, 3))
        assert(list[6].y == quat.euler(0, 1, 0).y)",
    );
    reload(&mut effect, "fx.emitter {}");
    assert!(effect.reload_from(Source::text("main.lua", "fx.emitter {} fx.keep('number', error)")).is_err());
}

#[test]
fn an_instance_keeps_its_own() {
    let script = "local part = fx.effect(function()
          local count = fx.keep('count', function() return { steps = 0 } end)
          fx.on('step', function() count.steps += 1 fx.send('', count) end)
        end)
        part:play()";
    let mut effect = load(script);
    effect.advance(0.5).unwrap();
    let before = told(&mut effect)[0];
    reload(&mut effect, script);
    assert_eq!((before, told(&mut effect)[0]), (31.0, 32.0));
}

#[test]
fn what_is_not_plain_is_refused_at_its_line() {
    for (call, words) in [
        ("fx.keep('a', {})", "make must be a function"),
        ("fx.keep('a', function() return { print } end)", "not a function"),
        ("fx.keep('a', function() return fx.emitter {} end)", "not an emitter"),
        ("fx.keep('a', function() return setmetatable({}, {}) end)", "a table with a metatable"),
        (
            "fx.keep('a', function() local t for i = 1, 1e5 do t = { t } end return t end)",
            "tables within tables",
        ),
        ("fx.run(function() fx.keep('a', os.time) end)", "only while the script loads"),
    ] {
        let source = Source::text("main.lua", &format!("fx.emitter {{}}\n{call}"));
        let fault =
            Effect::load(source, Options::default()).and_then(|mut effect| effect.step()).unwrap_err();
        assert!(fault.message().contains(words) && fault.line() == Some(2), "{fault}");
    }
}

#[test]
fn what_has_stopped_being_plain_is_made_anew_with_all_that_holds_it() {
    let script = "local made = 0 fx.emitter {}
        local function make(value) return function() made += 1 return value end end
        local a = fx.keep('a', make { n = 1 })
        local b = fx.keep('b', make { inner = a })
        fx.keep('c', make {})
        a.later = print
        fx.on('step', function() fx.send('', { made = made, n = b.inner.n }) end)";
    let mut effect = load(script);
    reload(&mut effect, script);
    assert_eq!(told(&mut effect), [2.0, 1.0]);
}
