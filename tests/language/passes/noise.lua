-- Simplex noise fills -1 to 1 smoothly, and curl noise has no divergence.
-- hz: 60
local check = require("lib.check")

local AXES, H = { vec3(1, 0, 0), vec3(0, 1, 0), vec3(0, 0, 1) }, 1 / 512

check.alone(function()
  local low, high, sum = 0, 0, 0
  for _ = 1, 20000 do
    local point = random.in_sphere() * 50
    local value = noise.simplex(point)
    low, high, sum = math.min(low, value), math.max(high, value), sum + value
    check.near(noise.simplex(point + random.on_sphere() * H), value, 10 * H)
  end
  assert(low >= -1 and low < -0.7 and high <= 1 and high > 0.7)
  check.near(sum / 20000, 0, 0.02)

  local divergence, change = 0, 0
  for _ = 1, 1000 do
    local point, total = random.in_sphere() * 4, 0
    for _, axis in ipairs(AXES) do
      local slope = (noise.curl(point + axis * H) - noise.curl(point - axis * H)):dot(axis) / (2 * H)
      total, change = total + slope, change + math.abs(slope)
    end
    divergence = divergence + math.abs(total)
  end
  assert(change > 1000 and divergence < change / 200)

  -- At whole coordinates every gradient gives 0, which leaves only Unity's offset.
  check.near(noise.perlin(3, 7), 0.69 / 1.483, 1e-7)
  check.equal(noise.perlin(-1.25, 2.5), noise.perlin(257.25, 2.5))
end)
