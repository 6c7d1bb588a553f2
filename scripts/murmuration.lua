-- Starlings at dusk. Each follows only its neighbours, keeps to the roost, and flees a falcon that
-- dives at the middle of the flock.

local params = fx.params {
  birds = { 12000, min = 100, max = 200000, step = 100, doc = "How many" },
  alignment = { 5, min = 0, max = 12, doc = "How quickly each takes up its neighbours' heading" },
  cohesion = { 4, min = 0, max = 12, doc = "How closely they keep together" },
  fear = { 45, min = 0, max = 120, doc = "How hard they turn from the falcon" },
}

fx.scene { background = "#2b3568", camera = { position = vec3(0, -5, 33), target = vec3(0, 0, 0) } }

local sky = fx.emitter { name = "sky", blend = "add", init = { lifetime = math.huge } }
sky:emit(1, { position = vec3(0, -20, -40), scale = vec3(520, 170, 1), color = rgb("#ff7a45") * 0.9 })
sky:emit(1, { position = vec3(24, -21, -39), scale = vec3(130, 80, 1), color = rgb("#ffc978") * 1.1 })

local falcon, birds

falcon = fx.emitter {
  name = "falcon",
  bursts = { { count = 1 } },
  sprite = "disc",
  align = "velocity",
  init = { lifetime = math.huge, position = vec3(-30, 12, 0), scale = vec3(0.7, 0.3, 1), color = "#0c0a14" },
  process = function(p, dt)
    local toward = (birds:mean("position") or p.position) - p.position
    p.velocity = (p.velocity + toward:normalize() * (8 * dt)):normalize() * 11
  end,
}

birds = fx.emitter {
  name = "starlings",
  bursts = { { count = params.birds } },
  sprite = "disc",
  align = "velocity",
  init = {
    lifetime = math.huge,
    velocity = vec3(5, 0, 2),
    color = "#100c1c",
    function(p) p.position = random.in_sphere() * vec3(14, 4, 7) end,
  },
  process = {
    force.flock {
      radius = 0.8,
      speed = 6,
      separation = 14,
      alignment = function() return params.alignment end,
      cohesion = function() return params.cohesion end,
    },
    force.repel { emitter = falcon, radius = 4, strength = function() return params.fear end },
    force.turbulence { strength = 2, frequency = 0.06, speed = 0.25 },
    function(p, dt)
      local home = p.position * vec3(0.05, 0.13, 0.09)
      p.velocity = p.velocity - home * (9 * home:dot(home) * dt)
      -- A bird shows more wing as it beats.
      p.scale = vec3(0.15 + 0.06 * math.sin(fx.time * 19 + p.id), 0.11, 1)
    end,
  },
}
