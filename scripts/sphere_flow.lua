-- Currents on a sphere. Small solids rise from the centre, then drift over the surface on noise.
-- Change a number and save: the particles that are already alive take it up at once.

local params = fx.params {
  count = { 300, min = 1, max = 20000, step = 1, doc = "Room for this many, shared among the five kinds" },
  lifetime = { 8, min = 0.5, max = 30, doc = "Seconds from birth to the end" },
  birth_duration = { 1.2, min = 0.1, max = 5, doc = "Seconds to rise from the centre" },
  radius = { 5, min = 0.1, max = 10, doc = "Of the sphere" },
  frequency = { 0.6, min = 0, max = 3, doc = "Higher makes smaller eddies" },
  strength = { 2, min = 0, max = 10, doc = "Of the currents" },
  speed = { 1.5, min = 0, max = 10, doc = "How fast particles follow them" },
  time_scale = { 0.8, min = 0, max = 5, doc = "How fast they change" },
  random_rotation = { true, doc = "Start each particle at its own angle" },
  spinning = { true, doc = "Let particles tumble" },
  min_spin = { vec3(-20, -20, -20), min = -360, max = 360, doc = "Degrees a second about each axis" },
  max_spin = { vec3(20, 20, 20), min = -360, max = 360, doc = "Degrees a second about each axis" },
  trail = { 0, min = 0, max = 3, doc = "Seconds of ribbon behind each particle" },
}

fx.scene { background = "#070a14", camera = { position = vec3(0, 3.3, 14.3), target = vec3(0, 0, 0) } }

-- The more there are, the smaller each is drawn.
local size = math.min(0.4, 7 / math.sqrt(math.max(params.count, 1)))

local function solid(name, color)
  return fx.kind { name = name, mesh = mesh[name](), init = { color = color, size = size } }
end

local function live(name)
  return function() return params[name] end
end

fx.emitter {
  name = "flow",
  capacity = params.count,
  rate = math.max(params.count / math.max(params.lifetime, 0.01), 0.1),
  trail = params.trail > 0 and { seconds = params.trail, width = size / 4 } or nil,

  kinds = {
    solid("cube", "#3d8bff"),
    solid("sphere", "#ffc857"),
    solid("cone", "#ff5fa2"),
    solid("torus", "#4fe8ff"),
    solid("octahedron", "#a77bff"),
  },

  init = function(p)
    p.lifetime = params.lifetime
    p.direction = random.on_sphere()
    if params.random_rotation then p.rotation = random.rotation() end
    if params.spinning then
      local low = params.min_spin
      p.spin = random.between(low, vector.max(low, params.max_spin)) * math.rad(1)
    end
  end,

  process = flow.sphere {
    radius = live "radius",
    birth_duration = live "birth_duration",
    frequency = live "frequency",
    strength = live "strength",
    speed = live "speed",
    time_scale = live "time_scale",
  },
}
