-- A hook may be a table: named fields first, then listed entries in order, to any depth.
local check = require("lib.check")

local function times(factor) return function(p) p.size = p.size * factor end end
local function plus(term) return function(p) p.size = p.size + term end end

local listed = fx.emitter { init = { times(3), { plus(1), { times(2) } }, false, plus(5), size = 2 } }
local returned = fx.emitter {
  init = { function() return { size = 4, color = "#f00", scale = 2, angle = { 5, 5 } } end, plus(1) },
  kinds = { fx.kind { init = { alpha = 0.5, angle = 6 } } },
}
local targets = fx.emitter {
  target = { function() return { size = 11 } end, function() return nil end, size = 100, angle = 10 },
}
local ranges = fx.emitter {
  attributes = { armed = false },
  init = {
    size = { 2, 4 }, angle = { 4, 2 }, scale = { 1, 2 }, armed = { false, true },
    spin = { vec3(0, 0, 0), vec3(1, 1, 1) }, color = { vec3(0, 0, 0), vec3(1, 2, 3) },
  },
}
for _, emitter in ipairs { listed, returned, targets } do emitter:emit(1) end
ranges:emit(2000)

check.run(function()
  check.at(0.4)
  check.equal(check.only(listed).size, (2 * 3 + 1) * 2 + 5)
  local p = check.only(returned)
  check.equal(p.size, 5)
  check.near(p.color, vec3(1, 0, 0))
  check.equal(p.scale, vec3(2, 2, 2))
  check.equal(p.alpha, 0.5)
  check.equal(p.angle, 6)
  check.near(check.only(targets).size, 5)
  check.near(check.only(targets).angle, 4)

  local rows = check.rows(ranges, "armed")
  for _, row in ipairs(rows) do
    assert(row.size >= 2 and row.size <= 4 and row.angle >= 2 and row.angle <= 4)
    check.near(row.color, vec3(1, 2, 3) * row.color.x)
    check.equal(row.scale.x, row.scale.z)
  end
  check.share(check.count(rows, function(row) return row.size < 2.5 end), 2000, 1 / 4)
  check.share(check.count(rows, function(row) return row.armed end), 2000, 1 / 2)
  -- Fields, and the components of a vector, are drawn apart.
  check.share(check.count(rows, function(row) return row.size < 3 and row.angle < 3 end), 2000, 1 / 4)
  check.share(check.count(rows, function(row) return math.max(row.spin.x, row.spin.y, row.spin.z) < 0.5 end), 2000, 1 / 8)
end)
