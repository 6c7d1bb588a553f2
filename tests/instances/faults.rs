//! An instance's fault names its script and line and stops it alone, and what could not end is refused.

use ennead::{Effect, Event, Fault, FaultKind, Options};

use super::{alive, listening, load, of_instance, source, steps};

#[track_caller]
fn refusal(main: &str, others: &[(&str, &str)]) -> Fault {
    let mut effect = match Effect::load(source(main, others), Options::default()) {
        Ok(effect) => effect,
        Err(fault) => return fault,
    };
    effect.advance(0.1).err().or_else(|| failures(&mut effect).pop()).expect("something fails")
}

fn failures(effect: &mut Effect) -> Vec<Fault> {
    let fault = |event| if let Event::Failed { fault, .. } = event { Some(fault) } else { None };
    std::iter::from_fn(|| effect.poll_event()).filter_map(fault).collect()
}

const FRAIL: &str = "local params = fx.params { breaks = false }
fx.emitter { rate = 60, init = { lifetime = 9 }, process = function(p)
  if params.breaks and fx.time > 0.1 then error('cracked') end
end }";

#[test]
fn one_that_fails_keeps_its_particles_until_a_save_and_the_rest_go_on() {
    let main = "fx.emitter { rate = 60, init = { lifetime = 9 } }
        local frail = fx.effect('frail.lua') frail:play { params = { breaks = true } } frail:play()";
    let (options, heard) = listening();
    let mut effect = Effect::load(source(main, &[("frail.lua", FRAIL)]), options).unwrap();
    steps(&mut effect, 20);
    assert_eq!(Vec::from_iter(effect.emitters().map(|emitter| emitter.counts().alive)), [20, 6, 20]);
    assert_eq!(*heard.lock().unwrap(), ["instance 1 has stopped: frail.lua:3: cracked"]);
    let [fault] = &failures(&mut effect)[..] else { panic!() };
    assert_eq!((fault.file(), fault.line(), fault.message()), (Some("frail.lua"), Some(3), "cracked"));

    effect.reload_from(source(main, &[("frail.lua", &FRAIL.replace("error('cracked')", ""))])).unwrap();
    steps(&mut effect, 4);
    assert_eq!(alive(of_instance(&effect, 1)), 10);
}

#[test]
fn a_top_level_that_fails_in_a_handler_stops_nothing_else() {
    let main = "local part = fx.effect(function(params)
          fx.emitter { rate = params.rate }
        end)
        fx.on('step', function() assert(part:play { params = { rate = 'fast' } }.finished) end)";
    let mut effect = Effect::load(source(main, &[]), listening().0).unwrap();
    steps(&mut effect, 2);
    assert_eq!(Vec::from_iter(failures(&mut effect).iter().map(Fault::line)), [Some(2); 2]);
}

#[test]
fn those_that_always_fail_do_not_pile_up() {
    let main = "local frail = fx.effect('frail.lua') fx.on('step', function() frail:play { params = { breaks = true } } end)";
    let mut effect = Effect::load(source(main, &[("frail.lua", FRAIL)]), listening().0).unwrap();
    steps(&mut effect, 300);
    assert_eq!(effect.emitters().count(), 100 + 6);
}

#[test]
fn an_endless_loop_costs_its_effect_one_time_limit() {
    let main = "local stuck = fx.effect(function() fx.on('step', function() while true do end end) end)
        for _ = 1, 50 do stuck:play() end
        fx.effect(function() fx.emitter { rate = 60 } end):play()";
    let (mut options, _) = listening();
    options.limits.seconds = 0.5;
    let mut effect = Effect::load(source(main, &[]), options).unwrap();
    steps(&mut effect, 3);
    let faults = failures(&mut effect);
    assert!(
        faults.len() == 50
            && faults.iter().all(|fault| fault.kind() == FaultKind::Limit && fault.line() == Some(1))
    );
    assert_eq!(alive(effect.emitters()), 2, "it missed the step that ran out of time");
}

#[test]
fn mistakes_name_their_file_line_and_cause() {
    let part = "local part = fx.effect('part.lua')\n";
    let with_part = |rest: &str| format!("{part}{rest}");
    let files = [
        ("part.lua", "fx.params { size = 1 } fx.emitter { rate = 1 }"),
        ("a.lua", "\n\nfx.effect('./b.lua')"),
        ("b.lua", "\nfx.effect('sub/../a.lua')"),
        ("typo.lua", "\nfx.emitter { raet = 1 }"),
        ("module.lua", "return {}"),
    ];
    let in_hook = |body: &str| {
        with_part(&format!("local i = part:play() fx.emitter {{ rate = 99, init = function() {body} end }}"))
    };
    let cases = [
        ("\nfx.effect('main.lua')".into(), "main.lua:2: main.lua plays itself"),
        ("fx.effect('a.lua')".into(), "b.lua:2: a.lua plays itself"),
        ("local e e = fx.effect(function()\ne:play() end) e:play()".into(), "main.lua:2: this effect plays itself"),
        ("local e e = fx.effect(function() fx.run(function()\ne:play() end) end) e:play()".into(), "main.lua:2: this effect plays"),
        ("local function f()\nfx.effect(f):play() end f()".into(), "main.lua:2: too many effects within effects: the limit is 8"),
        ("local e = fx.effect(function() end)\nfor _ = 1, 1e9 do e:play() end".into(), "main.lua:2: too many instances at once: the limit is 20000"),
        ("\nfx.effect('absent.lua')".into(), "main.lua:2: cannot read absent.lua"),
        ("\nfx.effect('part')".into(), "main.lua:2: the path given to fx.effect must be that of a .lua or .luau file"),
        ("fx.effect('typo.lua')".into(), "typo.lua:2: unknown fx.emitter field 'raet'"),
        ("fx.effect('module.lua')".into(), "module.lua:1: the script declares no emitter"),
        ("\nfx.effect(3)".into(), "main.lua:2: what fx.effect is given must be the path of a script, or a function, not 3"),
        (with_part("fx.run(function() fx.effect('part.lua') end)"), "main.lua:2: fx.effect can be called only while the script loads"),
        (with_part("part.play {}"), "main.lua:2: play is a method"),
        (with_part("part:play { postion = vec3(0, 0, 0) }"), "main.lua:2: unknown play field 'postion'"),
        (with_part("part:play {\nscale = 0 }"), "main.lua:3: an instance's scale must be from"),
        (with_part("part:play { speed = -1 }"), "main.lua:2: an instance's speed must be from"),
        (with_part("part:play { seed = 0.5 }"), "main.lua:2: seed must be a whole number"),
        (with_part("part:play { params = {\nsiez = 2 } }"), "main.lua:3: unknown parameter 'siez'"),
        (with_part("part:play { params = { size = {} } }"), "main.lua:2: 'size' must be a number, a boolean, a string"),
        (with_part("part:play { params = { [string.rep('a', 5000)] = { 1, 2 } } }"), "main.lua:2: too many bytes in a value's name"),
        (with_part("part:play():set('size', true)"), "main.lua:2: parameter 'size' takes a finite number"),
        (with_part("part:play():send('step')"), "main.lua:2: 'step' is one of Ennead's own events"),
        (with_part("part:play().finished = true"), "main.lua:2: an instance's finished is read-only"),
        (with_part("part:play():wait()"), "main.lua:2: fx.wait works only in a timeline"),
        (with_part("fx.send('hit', { 1 })"), "main.lua:2: each of an event's values needs a name"),
        (with_part("while true do fx.send('hit') end"), "main.lua:2: too much is sent in one step"),
        (in_hook("part:play()"), "main.lua:2: play cannot be used inside a hook"),
        (in_hook("i:stop()"), "main.lua:2: stop cannot be used inside a hook"),
        ("local e e = fx.emitter { rate = 99, init = function(p)\np.size = e.finished and 1 or 2 end }".into(), "main.lua:2: finished cannot be read inside a hook"),
        ("local e = fx.emitter {} fx.effect(function()\ne:emit(1) end):play()".into(), "main.lua:2: this emitter belongs to another effect"),
        ("local e = fx.emitter {} fx.effect(function() fx.emitter { rate = 99, init = function(p)\np.position = e.position end } end):play()".into(), "main.lua:2: this emitter belongs to another"),
        ("local g = fx.grid {} fx.effect(function() fx.grid {} fx.emitter { rate = 99, init = function(p)\np.size = g:at(p.position) end } end):play()".into(), "main.lua:2: this grid belongs to another"),
        ("local o fx.effect(function() o = fx.object {} end):play()\no.alpha = 0".into(), "main.lua:2: this object belongs to another"),
    ];
    for (main, wanted) in cases {
        let fault = refusal(&main, &files).to_string();
        assert!(fault.starts_with(wanted), "{main}\ngave {fault}");
    }
}

#[test]
fn the_particle_limit_is_for_all_of_them_together() {
    let (mut options, heard) = listening();
    options.limits.particles = 1000;
    let main = "local jet = fx.effect(function() fx.emitter { rate = 60, init = { lifetime = 99 } } end) for _ = 1, 30 do jet:play() end";
    let mut effect = Effect::load(source(main, &[]), options).unwrap();
    steps(&mut effect, 60);
    let skipped: u64 = effect.emitters().map(|emitter| emitter.counts().skipped).sum();
    assert_eq!((alive(effect.emitters()), skipped), (1000, 30 * 60 - 1000));
    assert_eq!(heard.lock().unwrap().len(), 1);
}

#[test]
fn a_script_that_only_plays_is_an_effect() {
    assert_eq!(load("fx.effect('frail.lua')", &[("frail.lua", FRAIL)]).emitters().count(), 0);
}
