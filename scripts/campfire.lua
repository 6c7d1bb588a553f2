-- A campfire: flames that cool as they climb, smoke above them, and embers on the wind.

local params = fx.params {
  heat = { 5, min = 1, max = 12, doc = "How hard the flames rise" },
  wind = { 0.5, min = -4, max = 4, doc = "From left to right" },
  flicker = { 3, min = 0, max = 10, doc = "How much the air churns" },
  flames = { 2600, min = 0, max = 8000, doc = "Tongues of flame a second" },
  embers = { 35, min = 0, max = 300, doc = "Sparks a second" },
}

fx.scene { background = "#05060c", prewarm = 5, camera = { position = vec3(0, 2.4, 6.4), target = vec3(0, 1.6, 0) } }
-- The sun stands in for the tops of the flames. The rest of the light comes from the emitter `firelight`.
fx.scene { sun = { direction = vec3(0, 1, -0.7), color = "#6a3818" }, ambient = "#1a171c" }

local UP = vec3(0, 1, 0)

-- Noise that climbs with the hot air. It wraps once in ten minutes, to stay within the precision of f32.
local function rising(at, speed) return noise.simplex(at - UP * (fx.time % 600 * speed)) end

local function stone(_, f) return f.color * (3 + noise.simplex(f.position * 12)) end

-- Wood is split along its grain, and the splits glow toward the heart of the fire.
local function charred(p, f)
  local split = math.abs(noise.simplex(p.rotation:inverse() * f.position * vec3(9, 3, 9)))
  local heat = math.smoothstep(1.4, 0.2, f.position:distance(UP * 0.4)) * (0.7 + 0.5 * rising(f.position * 3, 1))
  return f.color * (0.3 + 2 * split) + vec3(3, 0.3, 0.01) * (heat * heat * math.smoothstep(0.3, 0, split))
end

for i = 1, 13 do
  local around = quat.axis_angle(UP, i * 2 * math.pi / 13)
  local function lumpy(direction) return 1 + 0.2 * noise.simplex(direction + vec3(3 * i, 0, 0)) end
  fx.object {
    mesh = mesh.cube_sphere(6, lumpy),
    position = around * vec3(1.45, 0.1, 0),
    rotation = around,
    scale = vec3(0.25, 0.2, 0.33),
    color = "#c0b4a8",
    pixel = stone,
  }
  if i % 2 == 0 then
    local lean = around * quat.euler(0.25, 0, 1.05)
    fx.object {
      mesh = mesh.cylinder(),
      position = around * vec3(0.5, 0.36, 0),
      rotation = lean,
      scale = vec3(0.22, 1.4, 0.22),
      color = "#584030",
      pixel = charred,
    }
  end
end

-- Hot air bends whatever is seen through it, and least at its edge.
fx.object {
  name = "haze", mesh = mesh.sphere(), position = UP * 2.6, scale = vec3(2.4, 4.4, 2.4),
  lit = false, blend = "distort", order = 2,
  pixel = function(_, f) return vec3(0.005, 0.002, 0) * rising(f.position * 3, 7), f.normal:dot(f.view) ^ 2 end,
}

local function air(lift)
  return force.gravity(function() return vec3(params.wind, params.heat * lift, 0) end)
end
local function churn(amount, frequency)
  return force.turbulence {
    strength = function() return params.flicker * amount end,
    frequency = frequency,
    speed = 1.2,
  }
end

fx.emitter {
  name = "firelight",
  rate = 14,
  position = vec3(0, 0.01, 0),
  align = "rotation",
  blend = "add",
  order = -1,
  light = { radius = 8 },
  -- Each pool of light casts the stones' shadows a little differently, so that they dance.
  pixel = function(_, f)
    local gap = math.cos(13 * math.atan2(f.position.z, f.position.x) + random.between(-1.2, 1.2))
    return f.color * (1.15 - math.smoothstep(-1, 0, gap) * math.smoothstep(1.1, 1.4, f.position:length()))
  end,
  init = { lifetime = 0.6, size = { 8, 12 }, color = vec3(0.12, 0.03, 0.005), rotation = quat.look(UP) },
  process = over_life { alpha = curve { 0, 1, 0 } },
}

fx.emitter {
  name = "smoke",
  rate = 22,
  position = vec3(0, 1.7, 0),
  sprite = "smoke",
  -- The fire lights it from below.
  pixel = function(_, f) return f.color * 0.5 + vec3(0.4, 0.09, 0.015) * math.smoothstep(4, 1.2, f.position.y) ^ 2 end,
  init = { lifetime = { 3, 4 }, angle = { 0, 6.3 }, roll = { -0.5, 0.5 }, shape.cone { radius = 0.3, speed = 0.8 } },
  process = {
    air(0.2), churn(0.1, 0.4), force.drag(1),
    over_life {
      size = curve { 0.8, 2.8 },
      alpha = curve { 0, 0.22, 0.12, 0 },
      color = curve { "#8a4520", "#463c3c", "#2c2e38" },
    },
  },
}

fx.emitter {
  name = "flames",
  rate = params.flames,
  position = vec3(0, 0.2, 0),
  sprite = "smoke",
  align = "velocity",
  blend = "add",
  order = 1,
  -- One pattern cuts through all the sprites, so that together they make tongues with sharp edges.
  pixel = function(p, f)
    local tongue = rising(f.position * vec3(3.2, 1.2, 0.3), 4.5)
    return f.color, f.alpha * math.smoothstep(0, 0.15, tongue + 0.75 - 0.8 * p.progress) * (0.8 + 0.5 * tongue)
  end,
  init = {
    lifetime = { 0.4, 1.05 },
    size = { 0.2, 0.42 },
    scale = vec3(0.9, 2.2, 1),
    shape.cone { radius = 0.75, speed = 0.6 },
  },
  process = {
    air(1), churn(0.8, 0.75), force.drag(1.5),
    force.attract { position = vec3(0, 2, 0), strength = 3.5 },
    over_life {
      size = curve { 0.7, 1, 0.7, 0.15 },
      alpha = curve { 0, 0.33, 0.42, 0.45, 0 },
      color = curve { vec3(1, 0.4, 0.08), vec3(1.1, 0.3, 0.03), vec3(1, 0.15, 0.01), vec3(0.6, 0.04, 0) },
    },
  },
}

fx.emitter {
  name = "embers",
  rate = params.embers,
  position = vec3(0, 0.5, 0),
  blend = "add",
  trail = { seconds = 0.12, width = 0.014 },
  init = {
    lifetime = { 1, 3 },
    size = { 0.03, 0.07 },
    color = vec3(9, 2.2, 0.3),
    shape.cone { radius = 0.5, speed = { 1, 4 } },
  },
  target = { color = vec3(1.5, 0.1, 0), alpha = 0 },
  process = { air(0.45), churn(0.8, 0.7), force.drag(1.2) },
}
