-- Vectors, rotations and colours, in a timeline and in a hook.
local check = require("lib.check")

local X, Y, Z, ZERO, RIGHT = vec3(1, 0, 0), vec3(0, 1, 0), vec3(0, 0, 1), vec3(0, 0, 0), math.pi / 2
local function grey(level) return vec3(level, level, level) end
local function linear(srgb) return ((srgb + 0.055) / 1.055) ^ 2.4 end

-- Each takes the number 1, so that a compiled hook cannot work it out beforehand.
local cases = {
  { function(n) return grey((vec3(3, 4, 12) * n):length()) end, grey(13) },
  { function(n) return vec3(0, 3 * n, 4):normalize() end, vec3(0, 0.6, 0.8) },
  { function(n) return (ZERO * n):normalize() end, ZERO },
  { function(n) return grey(vec3(n, 2, 3):dot(vec3(4, 5, 6))) end, grey(32) },
  { function(n) return (X * n):cross(Y) end, Z },
  { function(n) return grey(vec3(n, 1, 1):distance(vec3(4, 5, 1))) end, grey(5) },
  { function(n) return X:lerp(Y, n / 4) end, vec3(0.75, 0.25, 0) },
  { function(n) return -(vec3(n, 2, 3) * vec3(2, 2, 4) / 2 - X) end, vec3(0, -2, -6) },
  { function(n) return quat.identity * (X * n) end, X },
  { function(n) return quat.axis_angle(Z * 5, RIGHT * n) * X end, Y },
  { function(n) return quat.axis_angle(ZERO, n) * X end, X },
  { function(n) return quat.euler(RIGHT * n, 0, RIGHT) * X end, Z },
  { function(n) return quat.euler(RIGHT * n, RIGHT, 0) * Y end, X },
  { function(n) return quat.axis_angle(X, RIGHT * n) * quat.axis_angle(Z, RIGHT) * X end, Z },
  { function(n) return quat.euler(n, 2, 3):inverse() * (quat.euler(1, 2, 3) * Y) end, Y },
  { function(n) return quat.identity:slerp(quat.axis_angle(Z, RIGHT), n / 3) * X end, vec3(3 ^ 0.5 / 2, 0.5, 0) },
  { function(n) return quat.identity:slerp(quat.axis_angle(Z, 3 * RIGHT), n / 3) * X end, vec3(3 ^ 0.5 / 2, -0.5, 0) },
  { function(n) local q = quat.axis_angle(Y, n) return vec3(q.x + q.z, q.y, q.w) end, vec3(0, math.sin(0.5), math.cos(0.5)) },
  { function(n) return quat.look(vec3(3 * n, 0, -4)) * Z end, vec3(0.6, 0, -0.8) },
  { function(n) return quat.look(X * n) * Y end, Y },
  { function(n) return quat.look(X * n, Z) * Y end, Z },
  { function(n) return quat.look(Y * n) * Z end, Y },
  { function(n) return quat.look(-Y * n, Y) * Z end, -Y },
  { function(n) return quat.look(ZERO * n, ZERO) * Z end, Z },
  { function(n) return rgb("#ff8800") * n end, vec3(1, linear(0x88 / 255), 0) },
  { function(n) return rgb("#F80") * n end, vec3(1, linear(0x88 / 255), 0) },
  { function(n) return rgb(n, 0.5, 0.02) end, vec3(1, linear(0.5), 0.02 / 12.92) },
  { function(n) return hsv(n / 3, 1, 1) end, Y },
  { function(n) return hsv(n + 2 / 3, 1, 1) end, Z },
  { function(n) return hsv(n / 12, 1, 1) end, vec3(1, linear(0.5), 0) },
  { function(n) return hsv(0.7, 0, n / 2) end, grey(linear(0.5)) },
}
for _, case in ipairs(cases) do
  case.emitter = fx.emitter { bursts = { { count = 1 } }, init = function(p) p.position = case[1](p.id) end }
end

check.run(function()
  fx.wait(0)
  for _, case in ipairs(cases) do
    check.near(case[1](1), case[2], 1e-5)
    check.near(check.only(case.emitter).position, case[2], 1e-5)
  end
  check.equal(vec3(1, 2, 3), vector.create(1, 2, 3))
  check.equal(vec3(1, 2, 3)["y"], 2)
  check.equal(quat.euler(0, 0, 0), quat.identity)
  check.equal(typeof(quat.identity), "quat")
end)
