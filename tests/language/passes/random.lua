-- Random numbers are even, and independent from particle to particle, draw to draw and step to step.
local check = require("lib.check")

local N, ZERO = 4000, vec3(0, 0, 0)
local e = fx.emitter {
  attributes = { a = 0, b = 0, other = 0, die = 0, span = 0, ball = ZERO, box = ZERO, now = 0, before = 0 },
  init = {
    function(p)
      p.a, p.b, p.die, p.span = math.random(), math.random(), math.random(6), math.random(-1, 1)
      p.direction, p.ball, p.rotation = random.on_sphere(), random.in_sphere(), random.rotation()
      p.size, p.box = random.between(2, 6), random.between(ZERO, vec3(1, 2, 4))
    end,
    function(p) p.other = math.random() end,
  },
  process = function(p) p.before, p.now = p.now, math.random() end,
}
e:emit(N)

check.run(function()
  check.at(0.2)
  local rows = check.rows(e, "a", "b", "other", "die", "span", "ball", "box", "now", "before")
  local function share(probability, holds) check.share(check.count(rows, holds), N, probability) end
  for tenth = 0, 9 do share(0.1, function(p) return math.floor(p.a * 10) == tenth end) end
  for face = 1, 6 do share(1 / 6, function(p) return p.die == face end) end
  for value = -1, 1 do share(1 / 3, function(p) return p.span == value end) end
  share(1 / 4, function(p) return p.a < 0.5 and p.b < 0.5 end)
  share(1 / 4, function(p) return p.a < 0.5 and p.other < 0.5 end)
  share(1 / 4, function(p) return p.now < 0.5 and p.before < 0.5 end)
  share(1 / 4, function(p) return p.a < 0.5 and rows[p.id % N + 1].a < 0.5 end)
  share(1 / 4, function(p) return p.size < 3 end)
  share(1 / 8, function(p) return p.box.x < 0.5 and p.box.y < 1 and p.box.z < 2 end)
  share(1 / 8, function(p) return p.ball:length() < 0.5 end)
  -- A cap's share of a sphere is half its height.
  for _, axis in ipairs { vec3(1, 0, 0), vec3(0, 1, 0), vec3(0, 0, -1) } do
    share(1 / 4, function(p) return p.direction:dot(axis) > 0.5 end)
    share(1 / 4, function(p) return (p.rotation * axis):dot(axis) > 0.5 end)
  end
  for _, p in ipairs(rows) do
    check.near(p.direction:length(), 1)
    assert(p.ball:length() <= 1 + 1e-6 and p.a >= 0 and p.a < 1)
  end

  for _, p in ipairs(rows) do p.a = math.random() end
  share(1 / 4, function(p) return p.a < 0.25 end)
  math.randomseed(1)
  local first = math.random()
  math.randomseed(1)
  assert(math.random() ~= first)
end)
