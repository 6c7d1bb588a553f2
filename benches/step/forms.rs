//! Hooks as people write them: loops, lists, classes and debugging, beside the interpreter.

use crate::measure::{Setup, at_least, at_most, cost, race, ratio, step};

const DATA: &str = "
local params = fx.params { count = 1, debug = false }
local MAX, list, zero, grid, rows, set, palette, bytes = 300, {}, {}, {}, {}, {}, {}, buffer.create(4000)
for i = 1, 62500 do list[i] = i % 17 end
for i = 0, 999 do zero[i] = i buffer.writef32(bytes, i * 4, i) end
for y = 1, 250 do grid[y] = table.move(list, y * 250 - 249, y * 250, 1, {}) end
for i = 1, 1000 do rows[i] = { at = vec3(i, 0, 0), mass = i % 3 > 0 and i or nil } set[i * 7] = true end
for i = 1, 300 do palette[i] = string.format('#%06x', i * 55555) end
local V = {} V.__index = V
function V.new(x, y) return setmetatable({ x = x, y = y }, V) end
function V.__add(a, b) return V.new(a.x + b.x, a.y + b.y) end
function V:length() return math.sqrt(self.x ^ 2 + self.y ^ 2) end
";

const MANDELBROT: &str = "local cx, cy, x, y, n = p.position.x, p.position.y, 0, 0, 0
    while x * x + y * y < 4 and n < MAX do x, y, n = x * x - y * y + cx, 2 * x * y + cy, n + 1 end p.size = n";
const GRID: &str = "local x, y = p.id % 250 + 1, p.id * 7 % 250 + 1 p.size = grid[y][x]";
const FLAT: &str = "local x, y = p.id % 250 + 1, p.id * 7 % 250 + 1 p.size = list[y * 250 + x - 250]";
const LONG_FOR: &str = "local x, sum = p.position.x, 0 for i = 1, MAX do sum += x * i end p.size = sum";

/// What each is called, what the script does first, and its `process`.
const FORMS: [(&str, &str, &str); 17] = [
    ("a for of 300 turns", "", LONG_FOR),
    (
        "a for whose bound differs",
        "",
        "local sum = 0 for i = 1, p.id % 100 do sum += i * dt end p.size = sum",
    ),
    ("a while: Mandelbrot", "", MANDELBROT),
    (
        "a repeat: rejection sampling",
        "",
        "local x, y repeat x, y = math.random(), math.random() until x * x + y * y < 0.5 p.size = x",
    ),
    (
        "nested, with continue and return",
        "",
        "for i = 1, 40 do for j = 1, i do if j % 3 == 0 then continue end if i * j > p.id % 500 then p.size = j return end end end",
    ),
    ("a list from 0", "", "p.size = zero[p.id % 1000]"),
    ("a list of lists", "", GRID),
    (
        "records with missing fields",
        "",
        "local row = rows[p.id % 1000 + 1] p.velocity = row.at * (row.mass or 1) * 1e-9",
    ),
    ("a set with gaps", "", "if set[p.id % 7000] then p.size = 2 end"),
    ("a list of 300 colours", "", "p.color = palette[p.id % 300 + 1]"),
    (
        "a list that changes each step",
        "local recent = {} fx.on('step', function() recent = table.create(20 + math.random(20), vector.one) end)",
        "local sum = vector.zero for _, v in ipairs(recent) do sum += v - p.position end p.velocity = sum * 1e-9",
    ),
    ("a class with operators", "", "p.size = (V.new(p.position.x, 1) + V.new(2, p.position.y)):length()"),
    (
        "bit32",
        "",
        "local h = bit32.bxor(p.id, bit32.lshift(p.id, 13)) p.size = bit32.band(bit32.bxor(h, bit32.rshift(h, 7)), 255)",
    ),
    ("a buffer", "", "p.size = buffer.readf32(bytes, p.id % 1000 * 4)"),
    ("a print that is switched off", "", "if params.debug then print(p.id) end p.size += dt"),
    ("an assert that holds", "", "assert(p.size > 0, 'bad ' .. p.id) p.size += dt"),
    ("a print for one in a thousand", "", "if p.id % 1000 == 0 then print(p.id) end p.size += dt"),
];

fn script(top: &str, body: &str) -> String {
    format!(
        "{DATA} {top} fx.emitter {{ bursts = {{ {{ count = params.count }} }},
        init = {{ lifetime = 1e9, position = {{ vec3(-2, -1.2, 0), vec3(0.6, 1.2, 0) }} }}, process = function(p, dt) {body} end }}"
    )
}

/// How many times faster the script is for being compiled.
fn gain(script: &str, count: usize) -> f64 {
    let [mut compiled, mut interpreted] =
        [false, true].map(|interpret| Setup { interpret, ..Setup::new(count, 0.2) }.load(script));
    let [compiled, interpreted] = race([&mut || step(&mut compiled), &mut || step(&mut interpreted)]);
    interpreted / compiled
}

pub fn run() {
    for (name, top, body) in FORMS {
        at_least(&format!("times faster: {name}"), gain(&script(top, body), 4000), 5.0);
    }
}

/// The cases that gain least from being compiled. Several are left to the interpreter, so the target allows
/// for the noise between two equal runs.
pub fn worst() {
    let straggler = "local x = 0 for i = 1, p.id % 512 == 0 and 20000 or 1 do x = x * 0.5 + i end p.size = x";
    let pairs =
        "local sum = 0 for _, row in ipairs(rows) do sum += (row.at - p.position):length() end p.size = sum";
    for (name, count, body) in [
        ("one long loop in each batch", 4000, straggler),
        ("a print for one in five", 4000, "if p.id % 5 == 0 then print(p.id) end"),
        ("a print for all", 4000, "if not params.debug then print(p.id) end"),
        ("one particle, a for of 300 turns", 1, LONG_FOR),
        ("one particle, a sum over 1,000 bodies", 1, pairs),
        ("four particles, a for of 300 turns", 4, LONG_FOR),
        ("ten particles, a for of 300 turns", 10, LONG_FOR),
        ("three particles, a Mandelbrot", 3, MANDELBROT),
    ] {
        at_least(&format!("times faster: {name}"), gain(&script("", body), count), 0.95);
    }
}

pub fn lists() {
    let bodies = |count: usize| {
        let top = format!(
            "local bodies = {{}} for i = 1, {count} do bodies[i] = {{ at = random.in_sphere(), mass = 1 }} end"
        );
        let body = "local pull = vector.zero for _, body in ipairs(bodies) do
            local offset = body.at - p.position pull += offset * (body.mass / (offset:dot(offset) + 0.1) ^ 1.5) end p.velocity = pull * 1e-9";
        Setup::new(1024, 0.1).load(&script(&top, body))
    };
    let (mut few, mut many) = (bodies(500), bodies(5000));
    let [few, many] = race([&mut || step(&mut few) * 500, &mut || step(&mut many) * 5000]);
    cost("a pair, among 500 bodies", few);
    at_most("a pair among 5,000, against that", many / few, 1.5);

    let [mut flat, mut nested] = [FLAT, GRID].map(|body| Setup::new(100_000, 0.1).load(&script("", body)));
    let [flat, nested] = race([&mut || step(&mut flat), &mut || step(&mut nested)]);
    cost("a step that reads a flat list", flat);
    at_most("G[y][x] against that", nested / flat, 3.0);
}

/// What something that does nothing adds to a step.
pub fn idle() {
    let slowdown = |plain: &str, burdened: &str| {
        let [mut plain, mut burdened] = [plain, burdened].map(|script| Setup::new(1, 2.5).load(script));
        let [plain, burdened] = race([&mut || (0..12).map(|_| step(&mut plain)).sum(), &mut || {
            (0..12).map(|_| step(&mut burdened)).sum()
        }]);
        burdened / plain
    };
    let with_handler = |script: &str| slowdown(script, &format!("{script} fx.on('step', function() end)"));
    let fountains = "local params = fx.params { count = 1 } for i = 1, 2000 do fx.emitter { rate = 25,
        init = { lifetime = 2, shape.sphere { speed = i } }, process = { force.gravity(9.8), force.drag(0.1), function(p, dt) p.size += i * dt end } } end";
    at_most("a handler, beside 2,000 emitters", with_handler(fountains), 1.5);
    let readers = "local params, list = fx.params { count = 1 }, table.create(100000, vector.one) for i = 1, 20 do
        fx.emitter { bursts = { { count = 500 } }, init = { lifetime = 1e9 }, process = function(p) p.position = list[p.id * 100 + i] end } end";
    at_most("a handler, beside 20 emitters that read a list of 100,000", with_handler(readers), 3.0);
    let parents = |entry: &str| {
        format!("local params, kids = fx.params {{ count = 1 }}, fx.emitter {{}}
            fx.emitter {{ rate = 50000, init = {{ lifetime = 2, velocity = {{ -vector.one, vector.one }} }}, process = {{ {entry} }} }}")
    };
    at_most(
        "spawn { rate = 0 }",
        slowdown(&parents(""), &parents("spawn { emitter = kids, rate = 0 }")),
        2.0,
    );
    ratio("spawn { rate = 0.01 }", slowdown(&parents(""), &parents("spawn { emitter = kids, rate = 0.01 }")));
}
