-- A lifetime of a whole number of steps ends on just that step.
-- hz: 15 60 144 240
local check = require("lib.check")

local step = 1
local counted = fx.emitter { init = function(p) p.lifetime = p.index * step end }
local second = fx.emitter { bursts = { { count = 1 } } }
local instant = fx.emitter {
  init = function(p) p.lifetime = 1 - p.id end,
  target = { size = 5 },
  complete = function(p) p.frame, p.angle = p.progress, p.size p:restart(math.huge) end,
}
instant:emit(2)

check.run(function()
  fx.wait(0)
  for _, row in ipairs(check.rows(instant)) do check.equal(vec3(row.frame, row.angle, row.leg), vec3(1, 5, 2)) end
  check.equal(instant.count, 2)

  step = check.dt
  counted:emit(600)
  for passed = 1, 600 do
    fx.wait(0)
    check.equal(counted.count, 600 - passed)
    check.equal(second.count, (passed + 1) * step < 1 - step / 2 and 1 or 0)
  end
end)
