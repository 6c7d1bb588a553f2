-- An emitter's velocity follows from how it is moved, teleports aside, and births inherit a share of it.
local check = require("lib.check")

local ZERO, SPEED, OWN = vec3(0, 0, 0), vec3(6, 0, -2), vec3(0, 1, 0)
local e
e = fx.emitter {
  rate = 50,
  inherit = 0.5,
  attributes = { seen = ZERO },
  init = { lifetime = 9, velocity = OWN },
  process = function(p) p.seen = e.velocity end,
}
local turned = fx.emitter {
  bursts = { { time = 0.3, count = 1 } },
  inherit = -1,
  space = "local",
  rotation = quat.axis_angle(vec3(0, 1, 0), math.pi / 2),
  scale = 2,
}
check.equal(e.velocity, ZERO)
check.fails("velocity is read-only", function() e.velocity = SPEED end)

local is_moving = true
fx.on("step", function(dt)
  if not is_moving then return end
  check.near(e.velocity, fx.time > dt * 1.5 and SPEED or ZERO, 0.01)
  e.position += SPEED * dt
  turned.position += SPEED * dt
  check.near(e.velocity, SPEED, 0.01)
end)

check.run(function()
  fx.wait(0.31)
  e:teleport(vec3(-20, 5, 0))
  e:emit(1)
  check.at(1)
  is_moving = false
  check.equal(e.count, 51)
  for _, row in ipairs(check.rows(e, "seen")) do
    check.near(row.velocity, OWN + SPEED / 2, 0.01)
    check.near(row.seen, SPEED, 0.01)
  end
  -- A quarter turn about y takes the local +z to the world's +x, and the local +x to its -z.
  check.near(check.only(turned).velocity, -vec3(2, 0, 6) / 2, 0.01)

  fx.wait(0)
  check.equal(e.velocity, ZERO)
  for _, row in ipairs(check.rows(e, "seen")) do check.equal(row.seen, ZERO) end
  check.at(1.2)
  for _, row in ipairs(check.rows(e)) do assert(row.id <= 51 or row.velocity == OWN) end
end)
