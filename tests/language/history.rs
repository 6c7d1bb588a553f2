//! `p.previous` and `p.from` are right wherever they are read, and cost only the emitters that may read them.

use crate::{modes, numbers, run};

/// A thousand particles that differ in size and place, and move a unit in each step.
fn emitter(name: &str, hooks: &str) -> String {
    format!(
        "{name} = fx.emitter {{ name = '{name}', {hooks}, init = function(p)
           p.lifetime, p.size, p.position, p.velocity = 9, p.id, vec3(p.id, 0, 0), vec3(60, 0, 0) end }}
        {name}:emit(1000)\n"
    )
}

const READS: &str = "p.frame = p.from.size + (p.position - p.previous).x";

#[test]
fn an_emitter_keeps_no_history_for_another() {
    let plain = emitter("plain", "process = { force.drag(1), function(p) grow(p) end }");
    let plain = format!("local function grow(p) p.size += 1 end {plain}");
    let reader = emitter("reader", &format!("process = {{ function(p) {READS} end, collide.plane {{}} }}"));
    let visit = "fx.on('step', function() plain:each(function(p) p.alpha = 1 end) end)";
    for options in modes() {
        let bytes = |script: &str| {
            run(script, &options, 0.1)
                .emitter("plain")
                .unwrap()
                .pools()
                .map(|pool| pool.bytes())
                .sum::<usize>()
        };
        assert_eq!(bytes(&format!("{plain} {reader} {visit}")), bytes(&plain));
    }
}

#[test]
fn history_is_there_for_code_that_reads_it_late_or_from_afar() {
    let read = format!("function(p) {READS} end");
    let late = |change: &str| format!("fx.run(function() fx.wait(0.25) {change} end)");
    let cases = [
        ("local mode = 'off'".to_owned(), format!("if mode == 'on' then {READS} end"), late("mode = 'on'")),
        ("local function read() end".to_owned(), "read(p)".to_owned(), late(&format!("read = {read}"))),
        (
            "local t = { read = function() end }".to_owned(),
            "t.read(p)".to_owned(),
            late(&format!("t.read = {read}")),
        ),
        (
            format!("local read = {read} local function pass(_, q) read(q) end"),
            "pass(1, p)".to_owned(),
            String::new(),
        ),
        (
            format!("local read = {read} local function pass(...) read(...) end"),
            "pass(p)".to_owned(),
            String::new(),
        ),
        (format!("local read = {read}"), "local all = { p } read(all[1])".to_owned(), String::new()),
        (String::new(), format!("if p.age > 0.25 then print(p.id) {READS} end"), String::new()),
        (
            "local was, key = 'previous', 'size'".to_owned(),
            "p.frame = p.from[key] + (p.position - p[was]).x".to_owned(),
            String::new(),
        ),
        (String::new(), String::new(), late(&format!("e:each({read})"))),
        (format!("local read = {read}"), String::new(), late("e:each(read)")),
        (format!("read = {read}"), String::new(), late("e.each(e, read)")),
    ];
    for (top, process, rest) in cases {
        let hooks = format!("process = function(p) p.size += 1 {process} end");
        let script = format!("{top} {} {rest}", emitter("e", &hooks));
        for options in modes() {
            let frames = numbers(&run(&script, &options, 0.3), "e", "frame");
            assert!(frames.into_iter().eq((2..=1001).map(|id| id as f32)), "{script}");
        }
    }
}
