-- A shell bursts, and throws out shards that burst in turn. Each burst tells the game of a "hit".

local params = fx.params {
  shards = { 7, min = 0, max = 20, step = 1, doc = "Smaller bursts around the first" },
  tint = { "#ff7020", doc = "The colour of the fire" },
}

-- The game has its own camera. This one is for the viewer, and shows what the game would.
fx.scene { background = "#000", bloom = 0, camera = { position = vec3(0, 0, 100), height = 18 } }

local WHITE = vec3(1, 1, 1)

-- Nothing at a heat of 0, and then the tint: deep at first, and pale at 1.
local function fire(heat)
  local tint, depth = params.tint, 2 - 1.45 * heat
  return vec3(tint.x ^ depth, tint.y ^ depth, tint.z ^ depth) * (5 * heat ^ 3)
end

local function scatter(speed)
  return function(p) p.velocity = random.in_sphere() * speed * p.power end
end

local smoke = fx.emitter {
  name = "smoke", sprite = "smoke", attributes = { power = 1 },
  init = { lifetime = { 1.2, 2.2 }, angle = { 0, 6 }, roll = { -0.6, 0.6 }, scatter(8) },
  process = {
    force.drag(4), force.gravity(-1.5),
    function(p)
      p.size = p.power * (1.1 + 1.7 * ease.cubic_out(p.progress))
      p.color = WHITE * 0.02 + fire(math.exp(-(0.8 + 0.5 * (p.id % 5)) * p.age / p.power ^ 0.5))
      p.alpha = 0.75 * (1 - p.progress) ^ 2
    end,
  },
}

local sparks = fx.emitter {
  name = "sparks", sprite = "spark", blend = "add", stretch = 0.06, order = 1, attributes = { power = 1 },
  init = { lifetime = { 0.4, 1.4 }, size = { 0.08, 0.18 }, scatter(18) },
  process = { force.drag(3), force.gravity(4), function(p) p.color = fire(1 - 0.8 * p.progress) * 1.5 end },
}

local flashes = fx.emitter {
  name = "flashes", blend = "add", order = 1, init = { lifetime = 0.45, color = vec3(0, 0, 0) },
  process = function(p) p.color = fire(0.8) * 0.7 * (1 - p.progress) ^ 3 end,
}

-- A ribbon round a circle of particles, the last of which lies on the first.
local wave = fx.emitter {
  name = "wave", blend = "add", ribbon = { align = "rotation" }, order = 1,
  init = function(p)
    local turn = 2 * math.pi * p.id / 64
    p.velocity, p.lifetime = vec3(math.cos(turn), math.sin(turn), 0) * 26, 0.5
  end,
  process = { force.drag(6), function(p) p.size, p.color = 0.3, fire(0.9) * 0.4 * (1 - p.progress) ^ 4 end },
}

local function burst(at, power)
  fx.send("hit", { position = at, radius = 2 * power })
  flashes:emit(1, { position = at, size = 12 * power })
  smoke:emit(36 * power, { position = at, power = power })
  sparks:emit(160 * power ^ 2, { position = at, power = power })
end

local shards = fx.emitter {
  name = "shards", blend = "add", order = 1, trail = { seconds = 0.4, width = 0.22 },
  init = function(p)
    local turn = 2 * math.pi * (p.index + 0.6 * math.random()) / p.count
    p.velocity = vec3(math.cos(turn), math.sin(turn), 0) * random.between(10, 16)
    p.lifetime, p.size, p.color = random.between(0.45, 0.85), 0.7, fire(0.85)
  end,
  process = { force.drag(2), force.gravity(5) },
  complete = function(p) burst(p.position, 0.5) end,
}

fx.run(function()
  burst(vec3(0, 0, 0), 1)
  wave:emit(65)
  shards:emit(params.shards)
end)
