-- A script's own functions take the place of the library's, whatever arguments they take.
-- hz: 60
local check = require("lib.check")

function math.smoothstep(x, a, b, gain) return (x - a) / (b - a) * gain end
function random.normal(mean, deviation) return mean + deviation end
noise.simplex4 = function(x, y, z, w) return x + y + z + w end

local e = fx.emitter {
  bursts = { { count = 1 } },
  init = function(p)
    p.position = vec3(math.smoothstep(p.id, 0, 4, 2), random.normal(3, p.id), noise.simplex4(p.id, 2, 3, 4))
  end,
}

check.run(function()
  check.at(0.2)
  check.equal(check.only(e).position, vec3(0.5, 4, 10))
end)
