-- A fountain. Keep it open in the viewer, change a number, and save.

local params = fx.params {
  speed = { 9, min = 0, max = 20, doc = "How fast the drops leave the nozzle" },
  spread = { 0.2, min = 0, max = 1, doc = "How far they lean from straight up" },
  color = { "#58b8ff", doc = "Their colour at birth" },
}

fx.scene { camera = { position = vec3(0, 4, 11), target = vec3(0, 2, 0) } }

fx.emitter {
  name = "fountain",
  rate = 2000,
  blend = "add",

  -- Runs once for each particle, at its birth.
  init = function(p)
    p.lifetime = random.between(2, 3)
    p.size = 0.12
    p.color = params.color
    p.velocity = (vec3(0, 1, 0) + random.in_sphere() * params.spread) * params.speed
  end,

  -- The values that it reaches at the end of its life.
  target = { alpha = 0, color = "#8040ff" },

  -- Runs for each particle at every step.
  process = function(p, dt)
    p.velocity = p.velocity + vec3(0, -9.8, 0) * dt
    if p.position.y < 0 and p.velocity.y < 0 then
      p.velocity = p.velocity * vec3(1, -0.3, 1)
    end
  end,
}
