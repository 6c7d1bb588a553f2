-- A million stars. Each keeps to its own ellipse, and each ellipse is turned a little further than
-- the one inside it. The arms are where the ellipses crowd: stars pass through, and the arms stay.

local params = fx.params {
  stars = { 1000000, min = 10000, max = 4000000, step = 1000, doc = "How many" },
  twist = { 0.72, min = -2, max = 2, doc = "How tightly the arms wind" },
  oval = { 0.2, min = 0, max = 0.5, doc = "How far the orbits are from circles" },
  speed = { 0.8, min = 0, max = 5, doc = "Of the stars, in units a second" },
  young = { "#5a96ff", doc = "The colour of the arms" },
}

fx.scene { background = "#010208", reload = "restart", camera = { position = vec3(0, 13, 19), target = vec3(0, -1, 0) } }

local TURN, OLD, GAS = 2 * math.pi, rgb("#ffc488"), rgb("#ff4f9a")
-- The same light in all, however many share it.
local LIGHT = math.min(2e5 / math.max(params.stars, 1), 4)

-- A bell curve, near enough.
local function bell() return math.random() + math.random() + math.random() - 1.5 end

local function orbit(p, dt)
  p.phase = (p.phase + params.speed * dt / (p.orbit + 1)) % TURN
  local long, short = math.cos(p.phase) * (1 + params.oval), math.sin(p.phase) * (1 - params.oval)
  local cos, sin = math.cos(p.orbit * params.twist), math.sin(p.orbit * params.twist)
  p.position = vec3(long * cos - short * sin, 0, long * sin + short * cos) * p.orbit + p.offset
  -- Stars shine brightest on their way through an arm.
  local arm = math.sin(p.phase + 0.6) ^ 2
  p.alpha = 1 - math.min(p.orbit / 3, 1) * 0.9 * (1 - arm * arm)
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
  p.orbit = -2.3 * math.log(1 - 0.99 * math.random()) + 2.4 * math.random()
  p.offset = vec3(bell() * 0.45, bell() * 0.2, bell() * 0.45)
  p.color = OLD:lerp(params.young, math.min(p.orbit / 4.5, 1)) * LIGHT * (1 + p.orbit * 0.25)
  p.size = 0.035 + 0.09 * math.random() ^ 60
end)

population("bulge", 0.119, function(p)
  p.orbit = 0.8 * math.random()
  p.offset = random.on_sphere() * vec3(1, 0.6, 1) * -0.7 * math.log(1 - math.random())
  p.color, p.size = OLD * LIGHT, 0.035
end)

population("nurseries", 0.001, function(p)
  p.orbit = random.between(3, 10)
  p.offset = random.in_sphere() * 0.15
  p.color, p.size = GAS * random.between(0.3, 1.8), 0.06 + 0.25 * math.random() ^ 4
end)

fx.emitter {
  name = "sky",
  bursts = { { time = 0, count = 5000 } },
  blend = "add",
  init = { lifetime = math.huge, size = { 0.1, 0.4 }, color = { "#9db8ff", "#ffe6c0" }, shape.sphere { radius = 70, surface = true } },
}
