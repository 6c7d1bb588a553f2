-- A million stars. Each keeps to its own ellipse, and each ellipse is turned a little further than
-- the one inside it. The arms are where the ellipses crowd: stars pass through, and the arms stay.

local params = fx.params {
  stars = { 1000000, min = 10000, max = 4000000, step = 1000, doc = "How many" },
  twist = { 0.75, min = -2, max = 2, doc = "How tightly the arms wind" },
  oval = { 0.13, min = 0, max = 0.5, doc = "How far the orbits are from circles" },
  speed = { 0.8, min = 0, max = 5, doc = "Of the stars, in units a second" },
  young = { "#5a96ff", doc = "The colour of the arms" },
}

fx.scene {
  background = "#010208",
  reload = "restart",
  camera = { position = vec3(0, 13, 17.5), target = vec3(0, -1.2, 0) },
}

local TURN = 2 * math.pi
local OLD, YOUNG, GAS = rgb("#ffc488"), params.young, rgb("#ff4f9a")
-- The same light in all, however many share it.
local LIGHT = math.min(4e5 / math.max(params.stars, 1), 4)

-- A bell curve, near enough.
local function bell() return math.random() + math.random() + math.random() - 1.5 end

local function orbit(p, dt)
  p.phase = (p.phase + params.speed * dt / (p.orbit + 1)) % TURN
  local long, short = math.cos(p.phase) * (1 + params.oval), math.sin(p.phase) * (1 - params.oval)
  local cos, sin = math.cos(p.orbit * params.twist), math.sin(p.orbit * params.twist)
  p.position = vec3(long * cos - short * sin, 0, long * sin + short * cos) * p.orbit + p.offset
  -- Stars shine brightest on their way through an arm.
  local arm = math.cos(p.phase + TURN / 8) ^ 2
  p.alpha = 1 - math.min(p.orbit / 3, 1) * 0.78 * (1 - arm * arm)
end

local function population(name, share, init)
  fx.emitter {
    name = name,
    bursts = { { time = 0, count = math.round(params.stars * share) } },
    rotation = quat.euler(0, 0, 0.25),
    space = "local",
    blend = "add",
    attributes = { orbit = 0, phase = 0, offset = vec3(0, 0, 0) },
    init = { lifetime = math.huge, phase = { 0, TURN }, init },
    process = orbit,
  }
end

population("disc", 0.88, function(p)
  p.orbit = 4.2 * math.abs(bell() + bell()) + 2.5 * math.random()
  p.offset = vec3(bell(), bell() * 0.3, bell()) * (0.3 + 0.09 * p.orbit)
  p.color = OLD:lerp(YOUNG, math.min(p.orbit / 4.5, 1)) * LIGHT * (0.5 + p.orbit * 0.25)
  p.size = 0.035 + 0.1 * math.random() ^ 80
end)

population("bulge", 0.118, function(p)
  p.orbit = 0.8 * math.random()
  p.offset = random.on_sphere() * vec3(1, 0.6, 1) * -0.8 * math.log(1 - math.random())
  p.color, p.size = OLD * LIGHT * 1.6, 0.035
end)

population("nurseries", 0.002, function(p)
  p.orbit = random.between(3, 10)
  p.offset = random.in_sphere() * 0.4
  p.color, p.size = GAS * random.between(0.3, 2), 0.06 + 0.22 * math.random() ^ 4
end)

fx.emitter {
  name = "sky",
  bursts = { { time = 0, count = 5000 } },
  blend = "add",
  init = {
    lifetime = math.huge,
    size = { 0.1, 0.4 },
    color = { "#9db8ff", "#ffe6c0" },
    shape.sphere { radius = 70, surface = true },
  },
}
