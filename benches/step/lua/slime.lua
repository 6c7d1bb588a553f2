local params = fx.params { count = 1 }
local SIDE, SPEED, REACH, SPREAD, TURN = 1024, 60, 9, 0.5, 0.4

local scent = fx.grid { cells = { SIDE, SIDE }, size = vec3(SIDE, SIDE, 0), wrap = true, decay = 6, diffusion = 12 }

local function turned(v, angle)
  local cos, sin = math.cos(angle), math.sin(angle)
  return vec3(v.x * cos - v.y * sin, v.x * sin + v.y * cos, 0)
end

fx.emitter {
  bursts = { { count = params.count } },
  wrap = scent.size,
  init = {
    lifetime = math.huge,
    shape.box { size = scent.size },
    function(p) p.velocity = turned(vec3(SPEED, 0, 0), math.random() * 2 * math.pi) end,
  },
  process = function(p)
    local reach = p.velocity * (REACH / SPEED)
    local ahead = scent:at(p.position + reach)
    local left, right = scent:at(p.position + turned(reach, SPREAD)), scent:at(p.position + turned(reach, -SPREAD))
    if ahead < left or ahead < right then
      p.velocity = left > right and turned(p.velocity, TURN) or turned(p.velocity, -TURN)
    end
    scent:add(p.position, 1)
  end,
}
