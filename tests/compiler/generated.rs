//! Random hooks, compared in all modes. Their numbers are kept to small whole ones, which f32 and
//! f64 hold alike, so any difference at all is a fault.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::common::seeds::seeds;
use crate::modes::{assert_modes_agree, backends, entries, milder_on_wgsl};

/// Each rule's forms. `<rule>` stands for another; the first `leaves` forms end the recursion.
const RULES: [(&str, usize, &[&str]); 7] = [
    (
        "n",
        16,
        &[
            "x",
            "y",
            "p.a",
            "p.b",
            "k",
            "0",
            "1",
            "-2",
            "7",
            "(p.id % 9)",
            "p.leg",
            "t.u",
            "state.n",
            "#list",
            "p.v.y",
            "math.random(5)",
            "((<n> + <n>) % 64)",
            "((<n> - <n>) % -32)",
            "(<n> * <n> % 50)",
            "(<n> // 3)",
            "(-(<n>))",
            "math.min(<n>, <n>)",
            "math.max(<n>, <n>, 1)",
            "math.abs(<n>)",
            "math.sign(<n>)",
            "(<any> and <n> or <n>)",
            "(if <b> then <n> else <n>)",
            "(list[<n> % 7] or <n>)",
            "rows[<n> % 2 + 1].w",
            "(pick(<n>, <n>))",
            "(select(2, pick(<n>, <n>)) or 3)",
            "<v>.x",
            "(t[<n> % 3] or 4)",
            "(t.maybe or <n>)",
            "state.f(<n>)",
            "(sizes[<s>] or 0)",
            "(type(m) == 'number' and m or 5)",
            "math.clamp(<n>, -3, 9)",
            "(math.smoothstep(0, 4, <n>) * 32)",
            "math.smoothstep(k, k, <n>)",
            "math.floor(random.normal() * 4)",
            "math.floor(noise.simplex4(<v> / 8, <n> / 8) * 16)",
            "(function(x) <block> return x end)(<n>)",
            "(grid[<n> % 3][<n> % 4] or 2)",
            "(records[<n> % 4 + 1].w or 6)",
            "(grown[<n> % 4] or #grown)",
            "(sizes[names[<n> % 3 + 1]] or 0)",
            "bit32.band(bit32.bxor(<n>, 5), 15)",
            "bit32.rshift(<n> % 64, <n> % 3)",
            "buffer.readi8(bytes, <n> % 8)",
            "(Box.new(<n>) + o):get()",
            "boxes[<n> % 3 + 1]:get()",
            "moves[<n> % 2 + 1](<n>)",
            "select('#', pick(<n>, <n>))",
            "first_over(<n>)",
            "(p:get(<n> % 30) or p).a",
            "(kids:max('size') or <n>)",
            "(p:nearest(<n> % 4) or p).b",
        ],
    ),
    (
        "b",
        6,
        &[
            "p.flag",
            "f",
            "state.on",
            "(p.kind == 'red')",
            "(math.random() < 0.5)",
            "p.killed",
            "(<n> < <n>)",
            "(<n> >= <n>)",
            "(<n> == <n>)",
            "(<n> ~= <n>)",
            "(not <any>)",
            "(<b> and <b>)",
            "(<b> or <b>)",
            "(<any> == <any>)",
            "(<v> == <v>)",
            "(gaps[<n>] == true)",
            "(records[<n> % 4 + 1] == r)",
            "(Box.new(<n>) < o)",
        ],
    ),
    (
        "v",
        2,
        &[
            "p.v",
            "w",
            "vec3(<n>, <n>, 1)",
            "(-(<v>))",
            "vector.max(<v>, <v>)",
            "(<b> and <v> or <v>)",
            "(<v> // 2)",
            "(kids:to_world(<v>) // 8)",
            "(kids:to_local(<v>) // 1)",
            "(kids.velocity // 16)",
            "p.previous",
        ],
    ),
    ("s", 3, &["'red'", "p.kind", "state.mode", "(<b> and <s> or 'green')", "names[<n> % 3 + 1]"]),
    (
        "any",
        3,
        &[
            "nil",
            "m",
            "t.maybe",
            "<n>",
            "<b>",
            "<b>",
            "<s>",
            "<v>",
            "(<any> and <any>)",
            "(<any> or <any>)",
            "list[<n>]",
            "mixed[<n> % 7]",
            "r.tag",
        ],
    ),
    (
        "statement",
        9,
        &[
            "x = <n>",
            "y = <n>",
            "f = <b>",
            "m = <any>",
            "p.a = <n>",
            "p.b = (p.b * 3 + <n>) % 101",
            "p.flag = <b>",
            "p.v = <v>",
            "w = <v>",
            "x, y = y, <n>",
            "p.a, x = x, p.a",
            "y %= 5",
            "p:teleport(<v>)",
            "t.u = <n>",
            "t.maybe = <b> and <n> or nil",
            "t[2] = <n>",
            "local x = <n>",
            "local t = <b> and t or { u = 1 }",
            "if <any> then <block> end",
            "if <b> then <block> else <block> end",
            "if <b> then <block> elseif <b> then <block> else <block> end",
            "if <b> then <block> return x end",
            "do <block> end",
            "if <b> and p.id % 5 == 0 then p:kill() end",
            "for i = 1, 3 do x = (x + i) % 9 <statement> if <b> then break end <statement> end",
            "for _, item in ipairs(list) do if <b> then continue end y = item <statement> end",
            "for i = k, 1, -1 do if <b> then <statement> continue elseif <b> then return i end <statement> end",
            "do local i = 0 while i < 2 and <b> do i += 1 <statement> end end",
            "do local function g(y) <block> return y end g(<n>) if <b> then x = g(x) end end",
            "if <b> then kids:emit(<n> % 3, { size = <n>, alpha = <b> and <n> or nil }) end",
            "if p.id == 11 and <b> and <b> then p.b = m + 1 end",
            "t[<n> % 2 + 1] = <n>",
            "do local own = { y } if <b> then table.insert(own, <n>) end own[#own + 1] = <n> x = #own + own[2] end",
            "o = o + Box.new(<n>)",
            "r = records[<n> % 4 + 1]",
            "r = r.next",
            "for i = 1, <n> % 5 do <block> y = (y + i) % 17 end",
            "for i = <n> % 3, 40 do <statement> if i > <n> % 5 then break elseif <b> then continue end <statement> end",
            "for i = 36, 1, -1 do x = (x + i) % 7 if i < 4 then <statement> end end",
            "for i = 1, 99 do if i > <n> % 4 then return i end <statement> end",
            "do local left = <n> % 4 while left > 0 do left -= 1 <block> end end",
            "repeat <statement> until math.random() < 0.6",
            "for key, item in pairs(grid[<n> % 3]) do x = (x * 2 + key + item) % 23 <statement> end",
            "for _, item in ipairs(records) do if <b> then r = item break end <statement> end",
            "for i, item in grown do m = item <statement> end",
            "for i in range(<n> % 3) do y = i <statement> end",
            "for q, offset in p:near(<n> % 3) do x = (x * 2 + q.b + offset.x) % 29 <statement> end",
            "for q in kids:all() do if q.id > 3 or <b> then break end y = q.size <statement> end",
            "if p.id % 9 == 4 and <b> then print(p.id, <any>) end",
            "assert(p.id ~= 13 or <b> or <b> or <b>, 'failed at ' .. p.id)",
        ],
    ),
    ("block", 1, &["<statement>", "<statement> <statement>", "<statement>; <statement>; <statement>"]),
];

fn expand(form: &str, depth: u32, random: &mut Xoshiro256PlusPlus) -> String {
    let found = RULES
        .iter()
        .filter_map(|rule| Some((form.find(&format!("<{}>", rule.0))?, rule)))
        .min_by_key(|found| found.0);
    let Some((at, &(name, leaves, forms))) = found else { return form.to_owned() };
    let choices = if depth == 0 { &forms[..leaves] } else { forms };
    let inner = expand(choices[random.random_range(0..choices.len())], depth.saturating_sub(1), random);
    // A statement that ends in a bracket must not run on into the next.
    let end = if name == "statement" && !form[at + name.len() + 2..].starts_with(';') { ";" } else { "" };
    format!("{}{inner}{end}{}", &form[..at], expand(&form[at + name.len() + 2..], depth, random))
}

fn script(seed: u64) -> String {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let mut hook = || {
        let locals = "local x, y, f, m, w, t, o, r = p.a, 2, false, nil, vector.one, { 5, 6, u = p.b }, Box.new(1), records[1]";
        format!(
            "function(p) {locals}\n{}\np.b = (p.b + x + y * 2 + t.u + o.n + (r.w or 0)) % 101 end",
            expand("<block>\n<block>", 4, &mut random)
        )
    };
    format!(
        "-- Seed {seed}.
local k, list, rows, sizes = 2, {{ 3, 1, 4 }}, {{ {{ w = 2 }}, {{ w = 9 }} }}, {{ red = 1, green = 2 }}
local state = {{ n = 1, on = false, mode = 'red', f = math.abs }}
local function pick(a, b) if a < b then return a, b end return b end
local function range(n) local i = 0 return function() i += 1 if i <= n then return i end end end
local grid = {{ [0] = {{ [0] = 1, 2 }}, {{ 3, 4, 5 }}, {{ [3] = 6, [9] = 7 }} }}
local function first_over(n) for i, item in ipairs(grid[1]) do if item > n then return i end end return 0 end
local records = {{ {{ w = 1, tag = 'red' }}, {{ tag = 4 }}, {{ w = 3 }}, {{ w = 5, tag = false }} }}
for i, record in records do record.next = records[i % 4 + 1] end
local gaps, names, grown = {{ [1] = true, [7] = true, [-2] = true }}, {{ 'red', 'green', 'blue' }}, {{}}
local mixed, moves = {{ 1, false, 'red', vector.one, true }}, {{ math.abs, function(x) return x // 2 end }}
local bytes, Box = buffer.fromstring('\\1\\2\\255\\4\\5\\250\\7\\8'), {{}}
Box.__index = Box
function Box.new(n) return setmetatable({{ n = n }}, Box) end
function Box.__add(a, b) return Box.new((a.n + b.n) % 19) end
function Box.__lt(a, b) return a.n < b.n end
function Box:get() return self.n end
local boxes = {{ Box.new(2), Box.new(3), setmetatable({{}}, {{ __index = Box.new(4) }}) }}
fx.on('step', function() grown[#grown + 1] = #grown * 2 if #grown > 3 then grown = {{}} end end)
fx.run(function()
  fx.wait(0.04) k, state.n, state.on, state.mode, list[4] = 3, 8, true, 'blue', 6
  fx.wait(0.02) state.f, records[2].w, moves[1] = function(x) return x % 4 end, 8, math.sign
end)
local kids = fx.emitter {{ name = 'kids', capacity = 300, inherit = 0.5, space = 'local', scale = 2, rotation = quat.euler(1, 2, 3) }}
fx.on('step', function() kids.position += vec3(#grown, 1, 0) end)
fx.emitter {{
  bursts = {{ {{ count = 24 }} }}, rate = 120, wrap = vec3(8, 0, 16),
  kinds = {{ fx.kind {{ name = 'red' }}, fx.kind {{ name = 'blue' }} }},
  attributes = {{ a = 0, b = 0, v = vector.one, flag = false }},
  init = function(p) p.a, p.flag, p.lifetime = math.random(-5, 5), p.id % 3 == 0, 0.0625 p.position = vec3(p.id % 7, p.id % 5, 0) end,
  process = {{ {}, {} }},
  complete = {{ function(p) if p.id % 4 > 0 then p:restart() end end, {} }},
}}",
        hook(),
        hook(),
        hook()
    )
}

#[test]
fn random_hooks_mean_the_same_in_all_modes() {
    let finished: Vec<bool> =
        seeds(milder_on_wgsl(150, 12)).map(|seed| assert_modes_agree(&script(seed), 6, 0.0)).collect();
    println!("{} scripts", finished.len());
    assert!(
        finished.iter().filter(|&&finished| finished).count() * 2 > finished.len(),
        "most scripts should run without a fault"
    );
}

/// Otherwise the comparison above would be of the interpreter with itself.
#[test]
fn most_random_hooks_compile() {
    let entries: Vec<_> = (0..20)
        .flat_map(|seed| entries(&script(seed), 0.0))
        .filter(|entry| entry["hook"] == "process")
        .collect();
    let interpreted: Vec<_> =
        entries.iter().filter(|entry| entry["mode"] != "compiled").map(|entry| &entry["reason"]).collect();
    assert!(interpreted.len() * 3 < entries.len(), "{interpreted:#?}");
}

/// Or, on WGSL, of the CPU with itself.
#[test]
fn random_hooks_run_on_the_gpu_just_when_asked_to() {
    let on_gpu =
        (0..6).filter(|&seed| backends()[0].run(&script(seed), 1, Default::default()).began_on_gpu).count();
    assert!(milder_on_wgsl(0..=0, 3..=6).contains(&on_gpu), "{on_gpu} of 6");
}
