-- A flock in a box that wraps, at a density that gives each bird 30 neighbours.
local params = fx.params { count = 1 }
local side = (params.count * 4 / 3 * math.pi / 30) ^ (1 / 3)

fx.emitter {
  bursts = { { count = params.count } },
  wrap = vec3(side, side, side),
  init = {
    lifetime = math.huge,
    function(p)
      p.position = vec3(math.random() - 0.5, math.random() - 0.5, math.random() - 0.5) * side
      p.velocity = random.on_sphere()
    end,
  },
  process = function(p, dt)
    local n, heading, away = 0, vec3(0, 0, 0), vec3(0, 0, 0)
    for q, offset, distance in p:near(1) do
      n, heading, away = n + 1, heading + q.velocity, away - offset / (distance * distance + 0.01)
    end
    if n > 0 then p.velocity = (p.velocity + (heading / n - p.velocity + away * 0.05) * dt):normalize() end
  end,
}
