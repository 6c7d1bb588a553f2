-- Fireworks in three stages: a rocket climbs, bursts into stars, and some of the stars crackle.
-- Click to set off one of your own.

local params = fx.params {
  rockets = { 2.6, min = 0, max = 10, doc = "Launches a second" },
  stars = { 300, min = 10, max = 1500, step = 1, doc = "In each burst" },
  power = { 21, min = 2, max = 40, doc = "How fast the stars leave" },
  gravity = { 3.5, min = 0, max = 15, doc = "How fast they sink" },
}

fx.scene {
  background = "#03040c",
  bloom = 1.4,
  prewarm = 3,
  camera = { position = vec3(0, 5, 50), target = vec3(0, 16, 0) },
}

local fall = force.gravity(function() return params.gravity end)
local function power(low, high)
  return function() return params.power * random.between(low, high) end
end

local glitter = fx.emitter {
  name = "glitter",
  sprite = "spark",
  blend = "add",
  init = {
    lifetime = { 0.3, 0.9 },
    size = { 0.15, 0.45 },
    color = vec3(5, 2.8, 1),
    shape.sphere { radius = 0, speed = { 0, 1.5 } },
  },
  target = { alpha = 0 },
  process = fall,
}

local flashes = fx.emitter {
  name = "flashes",
  blend = "add",
  init = { lifetime = 1.2, size = 45 },
  target = { alpha = 0 },
  ease = "quart_out",
}

local stars = fx.emitter {
  name = "stars",
  blend = "add",
  trail = { seconds = 0.7, width = 0.075 },
  init = { lifetime = { 1.5, 2.2 }, size = 0.35 },
  process = { fall, force.drag(1.7), over_life { alpha = curve { 1, 1, 0.7, 0 }, color = curve { 2, 1, 0.7, 0.5 } } },
  kinds = {
    fx.kind { name = "peony", init = shape.sphere { radius = 0, speed = power(0.9, 1) } },
    fx.kind { name = "ring", init = shape.ring { radius = 0, speed = power(0.8, 0.9) } },
    fx.kind {
      name = "crackle",
      init = { lifetime = { 0.9, 1.4 }, shape.sphere { radius = 0, speed = power(0.6, 0.9) } },
      complete = function(p) glitter:emit(8, { position = p.position }) end,
    },
    fx.kind {
      name = "willow",
      trail = { seconds = 2, width = 0.06 },
      init = { lifetime = { 2.8, 3.6 }, shape.sphere { radius = 0, speed = power(0.5, 1) } },
    },
    fx.kind { name = "heart", init = shape.sphere { radius = 0, speed = power(0.35, 0.4) } },
  },
}

local function burst(position)
  local kind, hue = math.random(4), math.random()
  local color = kind == 4 and vec3(2.2, 0.9, 0.2) or hsv(hue, 0.85, 1) * 3
  local facing = vec3(0, 0, 1) + random.in_sphere() * 0.6
  stars:emit(params.stars, { kind = kind, position = position, color = color, direction = facing })
  stars:emit(params.stars / 4, { kind = "heart", position = position, color = hsv(hue + 0.4, 0.7, 1) * 3 })
  flashes:emit(1, { position = position, color = color * 0.06 })
end

fx.emitter {
  name = "rockets",
  rate = params.rockets,
  blend = "add",
  trail = { seconds = 0.5, width = 0.1 },
  init = {
    lifetime = { 1.2, 2 },
    size = 0.5,
    color = vec3(4, 2.2, 0.9),
    shape.line { from = vec3(-20, -4, 0), to = vec3(20, -4, 0) },
    shape.cone { angle = 0.2, speed = { 21, 27 } },
  },
  process = { force.gravity(8), spawn { emitter = glitter, per_distance = 5 } },
  complete = function(p) burst(p.position) end,
}

fx.on("click", burst)

-- A skyline with some of its windows lit, against the glow of the city.
local function windows(_, f)
  local at = f.position * 1.8
  local room = vec3(math.floor(at.x), math.floor(at.y), 0)
  local pane = math.smoothstep(0.4, 0.15, math.max(math.abs(at.x - room.x - 0.5), math.abs(at.y - room.y - 0.5)))
  local lamp = math.smoothstep(0.25, 0.9, noise.simplex(room * 7.3))
  return f.color + vec3(0.5, 0.28, 0.09) * (pane * lamp * math.abs(f.normal.z))
end

for x = -60, 60, 3 do
  local size = vec3(random.between(2, 4), random.between(4, 14), 3)
  fx.object { position = vec3(x, -5, random.between(-14, -6)), scale = size, color = "#080a14", pixel = windows }
end
flashes:emit(1, { position = vec3(0, -6, -40), scale = vec3(7, 1.5, 1), color = "#3a3068", lifetime = math.huge })
