//! Grids keep to the equation of diffusion, and to their values through reloads, seeks and faults.

use ennead::{Effect, FaultKind, Options};

use crate::{modes, numbers, run, text, try_run};

/// An emitter `probe`, whose `value` is that expression as each step's hooks see it.
fn probe(expression: &str) -> String {
    format!(
        "\nfx.emitter {{ name = 'probe', bursts = {{ {{ count = 1 }} }}, attributes = {{ value = 0 }},
          init = {{ lifetime = math.huge }}, process = function(p) p.value = {expression} end }}"
    )
}

fn probed(effect: &Effect) -> f32 {
    numbers(effect, "probe", "value")[0]
}

/// Runs `check` on the grid `g`, after `steps` steps at `hz`.
#[track_caller]
fn check_after(steps: usize, hz: f64, script: &str, check: &str) {
    let script = format!(
        "local function near(a, b, within)
          if not (math.abs(a - b) <= within * math.max(1, math.abs(b))) then error(`{{a}} is not {{b}}`, 2) end
        end
        {script}
        fx.on('check', function() {check} error('checked') end)"
    );
    let [mut options, _] = modes();
    options.hz = Some(hz);
    let mut effect = run(&script, &options, 0.0);
    (0..steps).for_each(|_| effect.step().unwrap());
    effect.send("check", &[]).unwrap();
    let fault = effect.step().unwrap_err();
    assert_eq!(fault.message(), "checked", "{fault} at {hz} Hz\n{script}");
}

#[test]
fn variance_grows_by_twice_the_coefficient_along_each_axis() {
    // Cells are a unit wide, half as high and twice as deep. At 30 Hz the largest coefficient needs solving.
    for (cells, depth, coefficient) in [("129, 257", 0, 1.5), ("201, 401", 0, 100.0), ("33, 65, 17", 34, 2.0)]
    {
        for (hz, wrap) in [(30.0, false), (30.0, true), (240.0, false)] {
            let script = format!(
                "local n = {{ {cells} }}
                local g = fx.grid {{ cells = n, size = vec3(n[1], n[2] / 2, {depth}), diffusion = {coefficient}, wrap = {wrap} }}
                g:add(vector.zero, 1)"
            );
            let check = format!(
                "local x2, y2, z2, deep = 0, 0, 0, (n[3] or 1) // 2
                for x = -(n[1] // 2), n[1] // 2 do for y = -(n[2] // 2), n[2] // 2 do for z = -deep, deep do
                  local share = g:at(vec3(x, y / 2, z * 2))
                  assert(share >= 0)
                  x2, y2, z2 = x2 + share * x * x, y2 + share * y * y / 4, z2 + share * z * z * 4
                end end end
                near(g:sum(), 1, 1e-5)
                for _, variance in {{ x2, y2, n[3] and z2 }} do near(variance, 2 * {coefficient} * 0.5, 1e-4) end"
            );
            check_after(hz as usize / 2, hz, &script, &check);
        }
    }
}

#[test]
fn a_wave_fades_at_the_rate_of_the_heat_equation() {
    // Half a cosine fits between walls, and a whole sine round a ring.
    for (wrap, wave, k) in
        [(false, "math.cos(k * (x + 1))", "math.pi / 2"), (true, "math.sin(k * x)", "math.pi")]
    {
        for cells in [32, 512] {
            let script = format!(
                "local k = {k} local function wave(x) return {wave} end
                local g = fx.grid {{ cells = {{ {cells}, 3 }}, size = vec3(2, 1, 0), wrap = {wrap}, diffusion = 0.1,
                  value = function(c) return vec3(wave(c.x), 5, -wave(c.x)) end }}"
            );
            let check = "for x = -0.95, 0.95, 0.1 do
                local at, expected = g:at(vec3(x, 0, 0)), wave(x) * math.exp(-0.1 * k * k)
                near(at.x, expected, 4e-3) near(at.y, 5, 1e-6) near(at.z, -expected, 4e-3)
              end";
            check_after(60, 60.0, &script, check);
        }
    }
}

#[test]
fn any_coefficient_loses_nothing_and_overshoots_nothing() {
    for coefficient in [1e-6, 0.2, 1.9, 7.0, 1e4, 1e12, 1e308] {
        for wrap in [false, true] {
            let script = format!(
                "local g = fx.grid {{ cells = {{ 9, 2, 5 }}, size = vec3(9, 2, 5), diffusion = {coefficient:e}, wrap = {wrap} }}
                g:add(vec3(-4, -0.5, 2), 90)"
            );
            let check = format!(
                "near(g:sum(), 90, 1e-5)
                for x = -4, 4 do for z = -2, 2 do
                  local at = g:at(vec3(x, -0.5, z))
                  assert(at >= 0 and at <= g:at(vec3(-4, -0.5, 2)) + 1e-5)
                  if {coefficient:e} > 1000 then near(at, 1, 1e-5) end
                end end"
            );
            check_after(20, 1.0, &script, &check);
        }
    }
}

#[test]
fn decay_is_exponential_at_any_rate() {
    for hz in [1.0, 30.0, 240.0, 10_000.0] {
        let script = "local g = fx.grid { cells = { 2, 2 }, value = 3, decay = 0.7, diffusion = 1 }";
        check_after(2 * hz as usize, hz, script, "near(g:at(vector.zero), 3 * math.exp(-1.4), 1e-5)");
    }
}

#[test]
fn linear_fields_are_exact() {
    let script = "local slope, centre = vec3(2, -3, 0.5), vec3(10, 1, -2)
        local function field(at) return at:dot(slope) + 4 end
        local g = fx.grid { cells = { 8, 5, 2 }, size = vec3(4, 10, 1), position = centre, value = field }
        local flat = fx.grid { cells = { 8, 5 }, size = vec3(4, 10, 0), position = centre, value = function(c) return c end }";
    let check = "for _ = 1, 500 do
          local inner = centre + random.between(-vector.one, vector.one) * vec3(1.75, 4, 0.25)
          near(g:at(inner), field(inner), 1e-6)
          near(flat:at(inner + vec3(0, 0, 50)):distance(vec3(inner.x, inner.y, -2)), 0, 2e-6)
          near(g:gradient(centre + random.between(-vector.one, vector.one) * g.size / 2):distance(slope), 0, 1e-5)
        end";
    check_after(0, 60.0, script, check);
}

#[test]
fn the_gradient_of_a_bowl_is_exact_and_flat_at_the_bottom() {
    let script = "local g = fx.grid { cells = { 9, 9 }, size = vec3(9, 9, 0), value = function(c) return c:dot(c) end }";
    let check =
        "for x = -3, 3, 0.25 do near(g:gradient(vec3(x, 1, 0)):distance(vec3(2 * x, 2, 0)), 0, 1e-6) end";
    check_after(0, 60.0, script, check);
}

#[test]
fn a_reload_keeps_a_grid_of_the_same_name_and_shape() {
    let script = |before: &str, fields: &str| {
        format!("{before} local g = fx.grid {{ {fields} }} g:add(vector.zero, g:sum())") + &probe("g:sum()")
    };
    let cases = [
        ("", "name = 'g', cells = { 2, 2 }, value = 5, wrap = true, diffusion = 1", 8.0),
        ("fx.grid { cells = { 2, 2 } }", "name = 'g', cells = { 2, 2 }, position = vec3(1, 0, 0)", 8.0),
        ("", "name = 'h', cells = { 2, 2 }, value = 5", 40.0),
        ("", "name = 'g', cells = { 4, 1 }, value = 5", 40.0),
        ("", "name = 'g', cells = { 2, 2 }, value = 5, size = vec3(1, 1, 0)", 40.0),
    ];
    for options in modes() {
        for (before, fields, expected) in cases {
            let mut effect = run(&script("", "name = 'g', cells = { 2, 2 }, value = 1"), &options, 0.1);
            effect.reload_from(text(&script(before, fields))).unwrap();
            effect.step().unwrap();
            assert_eq!(probed(&effect), expected, "{fields}");
        }
    }
}

#[test]
fn a_seek_gives_the_values_of_a_straight_run() {
    let script = "local g = fx.grid { cells = { 8, 8 }, decay = 1, diffusion = 2 }
        fx.on('go', function() g:add(vector.zero, 5) end)
        fx.emitter { rate = 100, init = shape.sphere { speed = 4 }, process = function(p) g:add(p.position, 1) end }";
    for options in modes() {
        let mut effect = run(&(script.to_owned() + &probe("g:at(vector.one)")), &options, 0.2);
        effect.send("go", &[]).unwrap();
        effect.advance(0.3).unwrap();
        let straight = probed(&effect);
        effect.advance(0.5).unwrap();
        assert!(straight > 0.0 && probed(&effect) != straight);
        effect.seek(0.5).unwrap();
        assert_eq!(probed(&effect), straight);
    }
}

/// Each source adds to a cell of its own. The words in capitals are the places where it can be made to fail.
const MENDED: &str = "
    local g = fx.grid { name = 'g', cells = { 8, 1 }, size = vec3(8, 1, 0), position = vec3(3.5, 0, 0) }
    local function add(cell) g:add(vec3(cell, 0, 0), 1) end
    fx.on('step', function() add(0) end)
    fx.on('go', function() add(1) end)
    fx.run(function() while true do add(2) fx.wait(0) end end)
    fx.emitter { name = 'lasting', attributes = { done = false }, init = { lifetime = 99 }, process = function() add(3) end }:emit(40)
    fx.emitter { name = 'once', attributes = { done = false }, init = { lifetime = 99 },
      process = function(p) if fx.time > 0.49 and not p.done then p.done = true add(4) end end }:emit(3)
    fx.emitter { name = 'ending', init = { lifetime = 0.5 }, process = function() add(5) end, complete = function() add(6) end }:emit(2)
    fx.emitter { name = 'born', rate = 45, init = function() add(7) end }
    local late = fx.emitter { name = 'late', init = function() LATE end }
    fx.emitter { name = 'failing', rate = 120, init = { lifetime = 0.1, function(p) INIT late:emit(1) end },
      process = function(p) PROCESS end, complete = function(p) COMPLETE end }
    fx.on('step', function() HANDLER end)
    fx.emitter { name = 'probe', bursts = { { count = 8 } }, attributes = { value = 0 }, init = { lifetime = 99 },
      process = function(p) p.value = g:at(vec3(p.index - 1, 0, 0)) end }";

#[test]
fn a_second_has_the_same_additions_after_five_errors() {
    const PLACES: [&str; 5] = ["HANDLER", "PROCESS", "COMPLETE", "INIT", "LATE"];
    // It fails in its thirtieth step. Each edit also gives grids and emitters other indices.
    let script = |place: &str, edits: usize| {
        let others = "fx.grid { cells = { 1, 1 } } fx.emitter {} ".repeat(edits);
        PLACES.iter().fold(others + MENDED, |script, other| {
            script.replace(other, if *other == place { "assert(fx.time < 0.49)" } else { "" })
        })
    };
    for options in modes() {
        for (first, place) in PLACES.into_iter().enumerate() {
            let mut effect = run(&script(place, 0), &options, 29.0 / 60.0);
            effect.send("go", &[]).unwrap();
            for next in 1..=5 {
                effect.step().unwrap_err();
                let broken = if next < 5 { PLACES[(first + next / 2) % PLACES.len()] } else { "" };
                effect.reload_from(text(&script(broken, next))).unwrap();
            }
            effect.advance(32.0 / 60.0).unwrap();
            let expected = [60, 1, 60, 40 * 60, 3, 2 * 30, 2, 45].map(|count| count as f32);
            assert_eq!(numbers(&effect, "probe", "value"), expected, "{place}");
        }
    }
}

#[test]
fn grids_and_their_additions_count_against_memory() {
    let scripts = [
        "fx.grid { cells = { 2048, 2048 } }",
        "local g = fx.grid {} fx.on('step', function() while true do g:add(vector.zero, 1) end end)",
        "local g = fx.grid {} fx.emitter { process = function(p) for _ = 1, 100 + p.id % 2 do g:add(p.position, 1) end end }:emit(1e4)",
    ];
    for mut options in modes() {
        options.limits.data_mib = 8;
        for script in scripts {
            let fault = try_run(text(script), &options, 0.1).err().unwrap();
            assert!(fault.kind() == FaultKind::Limit && fault.message().contains("--max-data"), "{fault}");
            assert!(fault.message().contains("grid") && fault.line() == Some(1), "{fault}");
        }
    }
}

#[test]
fn a_bad_declaration_names_its_line_and_cause() {
    let cases = [
        ("cells = 64", "a list of two or three counts"),
        ("cells = { 64 }", "but it has 1"),
        ("cells = { 64, 0 }", "1 or more, not 0"),
        ("cells = { 1e9, 1 }", "along a side of a grid: the limit is 65536"),
        ("cells = { 512, 512, 512 }", "cells in a grid: the limit is 16777216"),
        ("size = vec3(4, 0, 4)", "size must be above 0 along x and y"),
        ("cells = { 2, 2, 2 }, size = vec3(1, 1, 0)", "since there are three counts"),
        ("decay = -1", "decay must be a number, 0 or more"),
        ("diffusion = 0 / 0", "diffusion must be a finite number"),
        ("value = 'red'", "a function of a cell's centre"),
        ("value = function() end", "must be a finite number or vec3, not nil"),
        ("value = function(c) return c.x < 0 and 1 or c end", "a finite number, as for the first cell"),
        ("difusion = 1", "did you mean 'diffusion'?"),
    ];
    let fault = |script: &str| try_run(text(script), &Options::default(), 0.1).err().unwrap();
    for (field, expected) in cases {
        let fault = fault(&format!("fx.grid {{\n  name = 'g',\n  {field},\n}}"));
        assert!(fault.message().contains(expected) && fault.line() == Some(3), "{fault}");
    }
    let scripts = [
        ("for _ = 1, 2 do fx.grid { name = 'g' } end", "there is already a grid named 'g'"),
        ("while true do fx.grid { cells = { 1, 1 } } end", "too many grids: the limit is 256"),
        ("while true do fx.grid { cells = { 4096, 4096 } } end", "too many numbers in all grids"),
        ("fx.grid {} fx.on('step', function() fx.grid {} end)", "only while the script loads"),
    ];
    for (script, expected) in scripts {
        assert!(fault(script).message().contains(expected), "{}", fault(script));
    }
}
