-- A parent's children fall at their own moments and places along its path.
local check = require("lib.check")

local function sink(name) return fx.emitter { name = name, init = { lifetime = 9 } } end
local by_time, by_distance = sink("by_time"), sink("by_distance")
fx.emitter {
  bursts = { { count = 1 } },
  init = { velocity = vec3(50, 0, 0), size = 3, lifetime = 0.905 },
  process = {
    spawn { emitter = by_time, rate = 100, values = { size = 2 } },
    spawn { emitter = by_distance, per_distance = 2, values = function(p) return { size = p.size, frame = math.random() } end },
    spawn { emitter = "later", rate = function() return 10 end },
  },
}
local later = sink("later")

check.run(function()
  check.at(1.2)
  check.equal(later.count, 9)
  for size, emitter in pairs { [2] = by_time, [3] = by_distance } do
    check.equal(emitter.count, 90)
    for n, row in ipairs(check.rows(emitter)) do
      check.near(row.position.x, n / 2, 1e-3)
      check.near(row.age, 1.2 - n / 100)
      check.equal(row.size, size)
    end
  end
  local rows = check.rows(by_distance)
  for n = 2, #rows do assert(rows[n].frame ~= rows[n - 1].frame) end
end)
