-- A moving, turning emitter leaves no clumps.
-- hz: 15 30 240
local check = require("lib.check")

local e = fx.emitter { rate = 1000, init = { lifetime = 9 } }
fx.on("step", function()
  e.position = vec3(100 * fx.time, 0, 0)
  e.rotation = quat.axis_angle(vec3(0, 0, 1), 2 * fx.time)
end)

check.run(function()
  check.at(1)
  check.equal(e.count, 1000)
  for n, row in ipairs(check.rows(e)) do
    check.near(row.position, vec3(n / 10, 0, 0))
    check.near(row.direction, vec3(-math.sin(n / 500), math.cos(n / 500), 0))
  end
end)
