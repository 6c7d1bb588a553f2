//! Small classes compile, with their methods and operators.

use crate::modes::{assert_all_compile, shared_fault, with_process};

const COMPLEX: &str = "local C = {} C.__index = C
    local function new(re, im) return setmetatable({ re = re, im = im }, C) end
    local function lift(z) return type(z) == 'number' and new(z, 0) or z end
    function C.__add(a, b) a, b = lift(a), lift(b) return new(a.re + b.re, a.im + b.im) end
    function C.__mul(a, b) return new(a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re) end
    function C.__unm(a) return new(-a.re, -a.im) end
    function C.__eq(a, b) return a.re == b.re and a.im == b.im end
    function C.__lt(a, b) return a:norm() < b:norm() end
    function C.__len(a) return a:norm() end
    function C.__call(a, k) return a.re * k end
    function C:norm() return self.re ^ 2 + self.im ^ 2 end
    function C:scale(k) self.re *= k self.im *= k return self end ";

#[test]
fn objects_made_in_the_hook() {
    let bodies = [
        "local z = new(p.a, 1) * new(2, p.a) + 1 p.v = vec3(z.re, z.im, (-z):scale(2).re)",
        "local a, b = new(p.id % 3, 0), new(1, 0) p.b = (a == b and 1 or 0) + (a < b and 2 or 0) + (a <= b and 4 or 0) + (rawequal(a, b) and 8 or 0)",
        "local z = 2 + new(p.a, 2) p.b = #z + z(3) + rawlen(z) + (rawget(z, 'norm') and 1 or 0) p.flag = getmetatable(z) == C",
        "local z, c, n = new(0, 0), new(p.position.x, p.position.y), 0 while z:norm() < 4 and n < 200 do z = z * z + c n += 1 end p.b, p.size = n, z.re",
        "local sum = new(0, 0) for i = 1, 100 do if i % 7 == p.id % 7 then sum += new(i, 1) end end p.b = sum:norm()",
    ];
    assert_all_compile(COMPLEX, &bodies);
    assert_all_compile("", &bodies.map(|body| format!("{COMPLEX} {body}")).each_ref().map(String::as_str));
}

#[test]
fn inheritance_and_handlers() {
    let top = "local Shape = { sides = 0 } Shape.__index = Shape
        function Shape:area() return self.size * self.sides end
        local Square = setmetatable({ sides = 4 }, Shape) Square.__index = Square
        local Disc = setmetatable({}, Shape) Disc.__index = Disc
        function Disc:area() return self.size ^ 2 * 3 end
        local shapes, loners = {}, {}
        for i = 1, 300 do
          shapes[i] = setmetatable({ size = i }, i % 2 == 0 and Square or Disc)
          loners[i] = setmetatable({ size = i }, { __index = Square })
        end
        local computed = setmetatable({ 10 }, { __index = function(_, key) return key * 2 end })";
    assert_all_compile(
        top,
        &[
            "p.b = shapes[p.id + 1]:area() + loners[p.id + 1]:area() + computed[p.id]",
            "for _, shape in ipairs(shapes) do p.b += shape:area() % 5 end",
            "p.b = setmetatable({ size = p.a }, p.flag and Square or Disc):area()",
            "local log = { n = 0 } local t = setmetatable({ x = 1 }, { __newindex = function(t, k, v) log.n += v rawset(t, k, v * 2) end }) t.x, t.y = 5, p.a t.y += 1 p.b = t.x + t.y + log.n",
        ],
    );
}

#[test]
fn errors_read_the_same() {
    for (body, cause) in [
        ("if p.id == 3 then p.b = (new(1, 2) - 1).re end", "attempt to perform arithmetic"),
        ("if p.id == 3 then new(1, 2):nrom() end", "nrom"),
        (
            "if p.id == 3 then setmetatable(setmetatable({}, { __metatable = 1 }), C) end",
            "protected metatable",
        ),
        ("if p.id == 3 then p.flag = new(1, 2) < {} end", "attempt to compare"),
    ] {
        let fault = shared_fault(&with_process(COMPLEX, body), 1);
        assert!(fault.starts_with("main.lua:17: ") && fault.contains(cause), "{fault}");
    }
}
