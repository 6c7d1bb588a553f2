-- The same fountain as main.lua gives LÖVE's own system, in units of 30 pixels.
local params = fx.params { rate = 50000, is_added = true }

fx.emitter {
  rate = params.rate,
  blend = params.is_added and "add" or "alpha",
  init = function(p)
    local angle, speed = random.between(-0.3, 0.3), random.between(12, 20)
    p.velocity, p.lifetime = vec3(math.sin(angle), math.cos(angle), 0) * speed, 2
    p.size, p.color = 0.17, vec3(0.5, 0.8, 1)
  end,
  target = { size = 0.3, color = vec3(0.1, 0.25, 1), alpha = 0 },
  process = { force.gravity(9.8), force.drag(0.4) },
}
