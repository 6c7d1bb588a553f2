-- Simplex noise in four dimensions fills -1 to 1, has no steps or creases, and treats time as it does space.
-- hz: 60
local check = require("lib.check")

local N, H = 20000, 1 / 256

check.alone(function()
  local low, high, sum, square, later, change = 0, 0, 0, 0, 0, { 0, 0, 0, 0 }
  for _ = 1, N do
    local point, t = random.in_sphere() * 30, random.between(-30, 30)
    local value = noise.simplex4(point, t)
    low, high, sum, square = math.min(low, value), math.max(high, value), sum + value, square + value ^ 2
    later += value * noise.simplex4(point, t + 2)
    for axis, way in { vec3(H, 0, 0), vec3(0, H, 0), vec3(0, 0, H), vec3(0, 0, 0) } do
      local wait = axis == 4 and H or 0
      local ahead, behind = noise.simplex4(point + way, t + wait), noise.simplex4(point - way, t - wait)
      -- A crease would leave a second difference of the order of H, and not of its square.
      check.near(ahead + behind, 2 * value, 60 * H * H)
      change[axis] += (ahead - behind) ^ 2
    end
  end
  assert(low > -1 and low < -0.7 and high < 1 and high > 0.7)
  check.near(sum / N, 0, 0.01)
  -- A corner reaches sqrt(1 / 2), so points 2 apart share none.
  check.near(later / square, 0, 4.5 / math.sqrt(N))
  for axis = 1, 3 do check.near(change[axis] / change[4], 1, 0.1) end

  -- At a corner its own offset is 0, and no other reaches it.
  local unskew = (5 - math.sqrt(5)) / 20 * (3 - 1 + 4 + 2)
  check.near(noise.simplex4(vec3(3, -1, 4) - vector.one * unskew, 2 - unskew), 0, 1e-5)
end)
