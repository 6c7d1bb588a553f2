-- Luau's own functions round each product before they add to it, as compiled hooks do. On Arm that takes
-- `-ffp-contract=off` for the C++ compiler.
-- hz: 60
local check = require("lib.check")

check.alone(function()
  check.equal(1 % 0.1, 0)
  for i = 1, 100 do
    local a, b, t = i / 7, 1 / i + 0.3, i / 101
    check.equal(a % b, a - (a // b) * b)
    check.equal(math.lerp(a, b, t), a + (b - a) * t)
    local v, w = vec3(a, b, t), vec3(t, -a, b)
    check.equal(vector.dot(v, w), v:dot(w))
    check.equal(vector.cross(v, w), v:cross(w))
  end
end)
