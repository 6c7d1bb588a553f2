//! The warning for a position that is not finite names the particle and the hook at fault.

use ennead::{Message, Options};

use crate::{listen, modes, run};

/// Each part of the emitter is on a line of its own: `init` on 3, `target` on 4, a `process` on 7 and
/// `complete` on 10. Blameless hooks that write the same attributes stand around them.
fn warning(mut options: Options, hook: &str, body: &str) -> String {
    let body = |name: &str| format!("function(p) {} end", if name == hook { body } else { "" });
    let [init, target, process, complete] = ["init", "target", "process", "complete"].map(body);
    let script = format!(
        "fx.emitter {{
           name = 'e', bursts = {{ {{ count = 9 }} }}, attributes = {{ heat = 0, best = math.huge }},
           init = {{ lifetime = 0.5, {init} }},
           target = {target},
           process = {{
             force.gravity(1),
             {process},
             function(p) p.velocity *= 0.99 p.position += vec3(p.heat, 0, 0) end,
           }},
           complete = {complete},
         }}"
    );
    let heard = listen(&mut options);
    run(&script, &options, 1.0);
    match &heard.lock().unwrap()[..] {
        [Message::Warning(text)] => text.clone(),
        other => panic!("{script}\ngave {other:?}"),
    }
}

#[test]
fn each_hook_is_found_in_both_modes() {
    let cases = [
        ("init", "p.velocity = vec3(1 / (p.id - 5), 0, 0)", "velocity", 3),
        ("target", "return { position = vec3(1 / (p.id - 5), 0, 0) }", "position", 4),
        ("process", "p.position += vec3(1 / (p.id - 5), 0, 0)", "position", 7),
        ("process", "if p.age > 0.2 then p.velocity *= math.sqrt(math.abs(p.id - 5) - 1) end", "velocity", 7),
        ("complete", "p:restart(9) p.position = vec3(0, 1 / (p.id - 5), 0)", "position", 10),
    ];
    for (hook, body, attribute, line) in cases {
        for options in modes() {
            let text = warning(options, hook, body);
            let cause =
                format!("the {attribute} that particle 5 got from the {hook} hook at main.lua:{line}.");
            assert!(text.starts_with("emitter 'e' ") && text.contains(&cause), "{body}: {text}");
        }
    }
}

#[test]
fn the_range_of_f32_is_explained() {
    let [compiled, _] = modes();
    let text = warning(compiled, "process", "local x = math.exp(100 * p.size) p.heat = x / (1 + x)");
    assert!(text.contains("the heat that particle 1 got from the process hook at main.lua:7."), "{text}");
    assert!(text.ends_with("hold f32, whose range ends near 3.4e38"), "{text}");
}

#[test]
fn a_cause_that_went_with_the_values_leaves_a_list_of_hooks() {
    let [compiled, _] = modes();
    let text = warning(compiled, "process", "p.velocity *= 1e10");
    assert!(text.contains("the velocity of particle 1, which is set by the process hook at "), "{text}");
    assert!(text.contains("main.lua:7") && !text.contains("init hook"), "{text}");
}

#[test]
fn hooks_that_share_a_line_are_named_once() {
    let [compiled, _] = modes();
    let text = warning(compiled, "process", "p.velocity *= 1e5 end, function(p) p.velocity *= 1e5");
    assert!(text.contains("which is set by") && text.matches("main.lua:7").count() == 1, "{text}");
}

#[test]
fn a_hook_that_would_not_end_on_the_copy_does_not_stop_the_effect() {
    let [compiled, _] = modes();
    let body = "while p.velocity.x > 0 do p.heat += 1 end p.velocity = vec3(math.sqrt(-p.size), 0, 0)";
    let text = warning(compiled, "process", body);
    assert!(
        text.contains("the velocity of particle 1, which is set by") && text.contains("main.lua:7"),
        "{text}"
    );
}
