-- Births by distance do not depend on speed, and a teleport makes none.
local check = require("lib.check")

local function runner(speed)
  local e = fx.emitter { per_distance = 4, init = { lifetime = 9 } }
  fx.on("step", function() e.position = vec3(0, 0, math.min(speed * fx.time, 5)) end)
  return e
end
local runners = { runner(2.5), runner(37), runner(1e4) }
local jumper = fx.emitter { per_distance = 4, rate = 100, init = { lifetime = 9 } }
local placed = fx.emitter { per_distance = 4 }
placed.position = vec3(50, 0, 0)

check.run(function()
  fx.wait(0.505)
  jumper:teleport(vec3(100, 0, 0))
  check.equal(jumper.position, vec3(100, 0, 0))
  check.at(0.6)
  check.equal(placed.count, 0)

  check.at(2)
  for _, e in ipairs(runners) do
    check.equal(e.count, 20)
    for n, row in ipairs(check.rows(e)) do check.near(row.position.z, n / 4) end
  end
  check.equal(jumper.count, 200)
  for n, row in ipairs(check.rows(jumper)) do check.equal(row.position.x, n <= 50 and 0 or 100) end
end)
