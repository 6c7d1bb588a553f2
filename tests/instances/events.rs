//! `fx.send` gives an event to the host.

use ennead::glam::{Quat, Vec3, vec3};
use ennead::{Effect, Event, Options, Value};

use super::{assert_near, load, source, steps};

fn events(effect: &mut Effect) -> Vec<Event> {
    std::iter::from_fn(|| effect.poll_event()).collect()
}

#[test]
fn it_carries_every_sort_of_value_in_order_of_name() {
    let script = "fx.emitter {} fx.run(function() fx.send('hit', { e = quat.identity, d = 'x', c = vec3(1, 2, 3), b = true, a = 2 }) fx.send('bare') end)";
    let mut effect = load(script, &[]);
    steps(&mut effect, 1);
    let values: [Value; 5] =
        [2.into(), true.into(), vec3(1.0, 2.0, 3.0).into(), "x".into(), Quat::IDENTITY.into()];
    let values = ["a", "b", "c", "d", "e"].map(String::from).into_iter().zip(values).collect();
    let sent = |name: &str, values| Event::Sent {
        instance: None,
        name: name.into(),
        values,
        space: Default::default(),
    };
    assert_eq!(events(&mut effect), [sent("hit", values), sent("bare", Vec::new())]);
}

#[test]
fn a_hook_sends_the_same_compiled_or_not_with_its_place_in_the_world() {
    let main = "
        fx.effect(function()
          fx.emitter {
            bursts = { { count = 40 } },
            init = function(p) p.velocity = vec3(p.index, 0, 0) p.lifetime = 9 end,
            process = function(p) if p.position.x > 10 then fx.send('hit', { at = p.position, id = p.id }) p:kill() end end,
          }
        end):play { position = vec3(0, 5, 0), scale = 2 }";
    let [compiled, interpreted] = [false, true].map(|interpret| {
        let mut options = Options::default();
        options.interpret = interpret;
        let mut effect = Effect::load(source(main, &[]), options).unwrap();
        steps(&mut effect, 59);
        events(&mut effect)
    });
    // Those that cover 10 in under a second.
    assert!(compiled.len() == 30 && compiled == interpreted);
    let Event::Sent { instance, values, space, .. } = &compiled[0] else { panic!() };
    let Value::Vector(at) = values[0].1 else { panic!() };
    assert_eq!(instance.unwrap().to_bits(), 1);
    assert_near(space.to_affine().transform_point3(at), Vec3::Y * 5.0 + at * 2.0);
}

#[test]
fn a_prewarm_and_a_seek_back_send_nothing() {
    let mut effect =
        load("fx.scene { prewarm = 1 } fx.emitter {} fx.on('step', function() fx.send('tick') end)", &[]);
    steps(&mut effect, 10);
    assert_eq!(events(&mut effect).len(), 10);
    effect.seek(0.1).unwrap();
    assert_eq!(events(&mut effect), []);
}

#[test]
fn a_host_that_never_asks_keeps_only_the_latest() {
    let script = "
        fx.emitter {}
        local count, text = 0, string.rep('x', 4000)
        fx.on('step', function() for _ = 1, 1000 do count += 1 fx.send('big', { count = count, text = text }) end end)";
    let mut effect = load(script, &[]);
    steps(&mut effect, 10);
    let kept = events(&mut effect);
    assert!(((16 << 20) / 4400..(16 << 20) / 4000).contains(&kept.len()), "{}", kept.len());
    assert!(matches!(kept.last(), Some(Event::Sent { values, .. }) if values[0].1 == 10_000.into()));
}
