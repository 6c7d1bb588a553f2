-- to_world scales, turns and then moves a point, and to_local undoes that.
-- hz: 60
local check = require("lib.check")

local e
e = fx.emitter {
  bursts = { { count = 1 } },
  space = "local",
  position = vec3(10, 20, 30),
  rotation = quat.axis_angle(vec3(0, 0, 1), math.pi / 2),
  scale = vec3(2, 3, 4),
  attributes = { there = vec3(0, 0, 0), back = vec3(0, 0, 0) },
  process = function(p) p.there, p.back = e:to_world(p.position + vector.one), e:to_local(vec3(7, 22, 34)) end,
}
check.near(e:to_world(vector.one), vec3(10 - 3, 20 + 2, 30 + 4))
check.near(e:to_local(vec3(7, 22, 34)), vector.one)
check.near(fx.emitter { position = vec3(1, 2, 3) }:to_world(vector.one), vec3(2, 3, 4))

check.run(function()
  check.at(0.2)
  check.near(check.only(e, "there").there, vec3(7, 22, 34))
  check.near(check.only(e, "back").back, vector.one)
  e.position, e.scale = vec3(0, 0, 0), vec3(1, 1, 0)
  check.at(0.4)
  check.near(check.only(e, "there").there, vec3(-1, 1, 0))
  check.near(check.only(e, "back").back, vec3(22, -7, 0))
end)
