-- Each attribute's default, and how a step changes it.
local check = require("lib.check")

local turned = quat.axis_angle(vec3(0, 0, 1), math.pi / 2)
local plain = fx.emitter { position = vec3(1, 2, 3), rotation = turned }
local moving = fx.emitter {
  rotation = turned,
  attributes = { heat = 2, home = vec3(1, 2, 3), armed = true, facing = turned, tint = "#fff", moved = vec3(0, 0, 0) },
  init = { velocity = vec3(1, 0, -2), spin = vec3(3, 0, 0), roll = 2, angle = 1, frame = 7, lifetime = math.huge },
  process = function(p, dt)
    p.heat = p.heat + dt
    p.moved = p.moved + (p.position - p.previous)
    p.armed = p.age < 0.5
  end,
}
plain:emit(1)
moving:emit(1)

check.run(function()
  check.at(0.4)
  local p = check.only(plain)
  local zero, one = vec3(0, 0, 0), vec3(1, 1, 1)
  for name, default in pairs {
    position = vec3(1, 2, 3), rotation = turned, velocity = zero, spin = zero, direction = vec3(-1, 0, 0),
    size = 1, scale = one, angle = 0, roll = 0, frame = 0, color = one, alpha = 1, lifetime = 1,
    age = 0.4, progress = 0.4, leg = 1, id = 1, index = 1, count = 1,
  } do
    check.near(p[name], default, 1e-6)
  end
  plain:each(function(live) check.equal(live.killed, false) end)
  check.equal(check.only(moving, "armed").armed, true)

  check.at(2)
  p = check.only(moving, "heat", "home", "armed", "facing", "tint", "moved")
  check.near(p.position, vec3(2, 0, -4))
  check.near(p.moved, p.position)
  check.near(p.rotation, turned * quat.axis_angle(vec3(1, 0, 0), 6), 1e-3)
  check.near(p.angle, 5, 1e-3)
  check.near(p.heat, 4, 1e-3)
  check.near(p.tint, one)
  check.equal(p.frame, 7)
  check.equal(p.progress, 0)
  check.equal(p.home, vec3(1, 2, 3))
  check.equal(p.facing, turned)
  check.equal(p.armed, false)
end)
