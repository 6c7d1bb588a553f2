-- A blast throws out a shock wave and debris, and its fireball rolls up and cools to smoke; click to set one off.

local params = fx.params {
  burn = { 1, min = 0.3, max = 3, doc = "How long the fire lasts" },
  rise = { 8, min = 0, max = 14, doc = "How high the cloud climbs" },
  wind = { 0.5, min = -4, max = 4, doc = "From left to right" },
  debris = { 50, min = 0, max = 300, step = 1, doc = "Rocks from each blast" },
  shake = { 1, min = 0, max = 3, doc = "How hard the camera shakes" },
  interval = { 4, min = 1, max = 10, doc = "Seconds between blasts" },
}

local X, Y, Z, ONE, DUSK = vec3(1, 0, 0), vec3(0, 1, 0), vec3(0, 0, 1), vec3(1, 1, 1), rgb("#1c2840")
local EYE, AIM, MOON = vec3(0, 5, 20), vec3(0, 4.6, 0), vec3(-0.7, 0.7, 0.1)
local smooth, exp = math.smoothstep, math.exp
local fire = curve { "#000", "#a02400", vec3(1.1, 0.16, 0), vec3(1.8, 0.5, 0.02), vec3(3, 1.4, 0.1), vec3(6, 4, 1) }

fx.scene { background = DUSK, bloom = 0.8, ambient = "#404c6a", sun = { direction = MOON, color = "#a4b4d8" } }
fx.scene { camera = { position = EYE, target = AIM } }

-- A tile of overlapping domes, worked out once, so that pixels need no noise. x and y are the slope, and z the height.
local domes = {}
for i = 0, 35 do domes[i] = vec3(random.between(0.1, 0.9), random.between(0.1, 0.9), 0) end
local billows = fx.grid {
  name = "billows", cells = { 96, 96 }, size = vec3(6, 6, 0), wrap = true,
  value = function(at)
    local nearest = X * 9
    for i = 0, 8 do
      local x, y = math.floor(at.x) + i % 3 - 1, math.floor(at.y) + math.floor(i / 3) - 1
      local away = at - vec3(x, y, 0) - domes[x % 6 * 6 + y % 6]
      if away:length() < nearest:length() then nearest = away end
    end
    return nearest + Z * (1 - 1.6 * nearest:dot(nearest))
  end,
}

-- Fire, smoke and dust are one material: a lit ball with domes at three sizes, which is hottest below and between them.
local function puff(p, f)
  local d = f.uv * 2 - X - Y
  local at = d * (1 + 0.3 * d:dot(d)) * (0.4 + 0.18 * p.size) + vec3(p.id * 1.37 % 6, p.id * 0.73 % 6, 0) - p.churn
  local big = billows:at(at)
  local lumps = big * 0.55 + billows:at(at * 2.3 + big * 0.3) * 0.29 + billows:at(at * 5.3 + big * 0.6) * 0.16
  local body, normal = 0.1 + 0.9 * lumps.z - d:dot(d), (f.normal + lumps * vec3(2, 2, 0)):normalize()
  local lit = f.color * math.max(0.55 + 0.8 * normal:dot(MOON), 0.3) * (0.3 + 0.8 * lumps.z) / (1 + 25 * p.heat ^ 2)
  local heat = p.heat * (0.9 + 0.9 * body - 0.7 * normal.y) + (0.66 - lumps.z) * math.min(5 * p.heat, 1.1) - 0.22
  local worn = 0.5 * smooth(0.4, 1, p.progress)
  return lit + fire(heat), p.alpha * smooth(worn, worn + 0.12 + 0.6 * p.progress, body) * smooth(1, 0.65, p.progress)
end

-- The cap is a smoke ring that bursts out, then climbs and rolls over itself. The stem is strung out beneath it.
local function mushroom(p)
  local burst, climb = 1 - exp(-10 * p.age), 1 - exp(-0.55 * p.age)
  local turn, height = p.id * 2.4 - 3 * climb, 1.4 * burst + params.rise * climb
  local roll = (p.direction * math.cos(turn) + Y * math.sin(turn)) * (1.3 + 1.5 * p.reach) * burst
  local cap = p.direction * (0.8 * burst + 3 * climb) + roll * (1 - 0.55 * climb) + Y * height
  local place = p.kind == "cap" and cap or p.direction * (0.25 + (1 - p.reach) ^ 4) + Y * height * 0.85 * p.reach
  p.position = p.from.position + place + X * params.wind * p.age * place.y / 6
  p.churn = roll * 0.3 + p.direction * climb
end

local smoke = fx.emitter {
  name = "smoke", sprite = "disc", shade = true, soft = 0.7, pixel = puff,
  attributes = { heat = 1, fuel = 1, reach = 0, churn = Y },
  init = { color = "#888", reach = { 0, 1 }, lifetime = { 3.6, 4.6 }, shape.ring { radius = 0 } },
  process = function(p)
    p.heat = p.from.heat / (1 + (p.age / (p.fuel * params.burn)) ^ 1.4)
    p.size = p.from.size * (1 - 0.6 * exp(-16 * p.age) + 0.5 * p.progress)
  end,
  kinds = {
    fx.kind { name = "cap", init = { size = { 2.6, 5 }, fuel = { 0.25, 1 } }, process = mushroom },
    fx.kind { name = "stem", init = { size = { 1.8, 3 }, fuel = { 0.25, 1 } }, process = mushroom },
    fx.kind { name = "streamer", target = { alpha = 0, scale = 2 },
      init = { lifetime = { 1, 1.8 }, fuel = 0.11, color = "#666", shape.sphere { radius = 0.15, speed = 0.4 } } },
    fx.kind { name = "dust", process = force.drag(3), target = { alpha = 0, scale = vec3(3, 1.6, 1), churn = Y * 2 },
      init = { lifetime = { 1.6, 3.6 }, size = { 1.2, 2.2 }, scale = vec3(1.4, 1, 1), heat = 0, alpha = 0.7,
        color = "#6c665c", shape.ring { axis = Y, speed = { 21, 28 } } } },
  },
}

local rocks = fx.emitter {
  name = "rocks", mesh = mesh.cube_sphere(2, function(way) return 0.5 + 0.3 * noise.simplex(way * 3) end),
  init = { size = { 0.1, 0.55 }, scale = { ONE * 0.5, ONE * 1.4 }, spin = { ONE * -12, ONE * 12 }, color = "#665c58" },
  process = {
    force.gravity(14), force.drag(0.5), collide.plane { bounce = 0.35, friction = 0.7, margin = 0.1, spin_drag = 9 },
    over_life { size = { { 0.85, 1 }, { 1, 0 } } },
  },
  kinds = {
    fx.kind { name = "rock", init = { lifetime = { 2.5, 4 }, shape.cone { angle = 1.1, speed = { 9, 21 } } },
      trail = { seconds = 0.25, width = 0.08, color = { vec3(6, 1.5, 0.1), vec3(1, 0.05, 0) } } },
    -- Comets fan out sideways, so that their smoke breaks the fireball's outline and does not hide its face.
    fx.kind { name = "comet",
      init = function(p)
        local angle = math.pi * (p.index - 0.5 * math.random()) / (p.count + 0.3)
        local way = vec3(math.cos(angle), 0.2 + 0.7 * math.sin(angle), random.between(-0.4, 0.2))
        p.velocity, p.lifetime = way * random.between(26, 40), random.between(0.55, 0.9)
      end,
      process = { force.drag(2), spawn { emitter = smoke, per_distance = 4,
        values = function(p) return { kind = "streamer", size = 2 - 1.6 * p.progress ^ 0.6 } end } } },
  },
}

local embers = fx.emitter {
  name = "embers", sprite = "spark", blend = "add", stretch = 0.07,
  init = { lifetime = { 0.4, 4 }, size = { 0.03, 0.1 }, shape.cone { angle = 1.5, speed = { 8, 50 } } },
  process = {
    force.drag(3.4), force.gravity(2.5), force.turbulence { strength = 2, frequency = 0.3 },
    over_life { color = { vec3(14, 6, 1), vec3(9, 1.5, 0.1), vec3(5, 0.4, 0) }, size = { 1, 1, 0 } },
  },
}

-- A lamp under the cap lights the smoke, the dust and the ground.
local lamps = fx.emitter {
  name = "lamps", light = { radius = 15 }, init = { lifetime = 4, size = 0, color = vec3(13, 4, 0.5) },
  process = function(p) p.alpha = (exp(-0.6 * p.age / params.burn) + 4 * exp(-20 * p.age)) * (1 - p.progress) end,
}

-- The rest is one big sprite each, flat on the ground if its order is negative. `draw` also gets polar coordinates.
local function sheet(name, blend, order, lifetime, size, draw)
  return fx.emitter {
    name = name, blend = blend, order = order, soft = order > 0 and 3, align = order < 0 and "rotation" or "camera",
    init = { lifetime = lifetime, size = size, rotation = quat.look(Y) },
    pixel = function(p, f) return draw(p, f, (f.uv * 2 - X - Y):length(), (f.uv * 2 - X - Y):normalize()) end,
  }
end
local sheets = {
  sheet("scorch", "alpha", -2, 6, 13, function(p, f, r, way)
    local crack = smooth(0.55, 0, billows:at(f.uv * 13).z) * smooth(0.65, 0.1, r)
    local soot = smooth(0.8, 0.3, r + 0.12 * noise.simplex(way * 4 + Z * p.id + f.uv * 3))
    return fire(crack * exp(-0.3 * p.age)), 0.95 * soot * smooth(1, 0.7, p.progress)
  end),
  sheet("wave", "add", -1, 0.55, 27, function(p, _, r, way)
    local behind = ease.cubic_out(p.progress) - r
    local tail = smooth(0.25 + 0.1 * noise.simplex(way * 9) + 0.06 * noise.simplex(way * 30), -0.1, behind) ^ 2
    return vec3(5, 1.5 + 2 * tail, 0.2 + 2 * tail) * (tail * (1 - p.progress)) ^ 2 * 2, smooth(0, 0.012, behind)
  end),
  sheet("shock", "distort", 1, 0.45, 40, function(p, _, r, way)
    return way * 0.03, smooth(0.07, 0, math.abs(r - 0.9 * ease.quad_out(p.progress))) * (1 - p.progress)
  end),
  sheet("haze", "distort", 1, 4, 28, function(p, f, r)
    local shimmer = noise.simplex(f.uv * vec3(14, 30, 0) - vec3(0, 4, 1) * p.age)
    return (X + Y) * 0.004 * shimmer, smooth(1, 0.4, r) * smooth(0, 0.1, p.progress) * (1 - p.progress)
  end),
  sheet("flash", "add", 2, 0.15, 30, function(p, _, r, way)
    local reach = (1 - math.abs(noise.simplex(way * 3 + Z * p.id))) ^ 2 * (0.7 + 0.3 * noise.simplex(way * 5))
    local spikes = smooth(0, 0.1, reach - r - 0.2 * p.progress) * smooth(-0.3, 0, r - p.progress)
    return fire(0.4 + 1.3 * (reach - r)) * spikes + vec3(16, 12, 8) * (math.max(1 - r, 0) ^ 2 * (1 - p.progress)) ^ 3, 1
  end),
}

fx.object { name = "desert", mesh = mesh.quad(), rotation = quat.look(Y), scale = 400, color = "#4c463e",
  pixel = function(_, f)
    local at = vec3(f.position.x, f.position.z, 0)
    local relief = 0.75 + 0.3 * billows:at(at * 1.3).z + 0.35 * billows:at(at * 0.23).y
    return (f.color * relief):lerp(DUSK, smooth(8, 70, at:length()))
  end }
fx.object { name = "sky", mesh = mesh.quad(), position = vec3(0, 30, -100), scale = vec3(500, 120, 1), lit = false,
  pixel = function(_, f)
    local ridge = 5 + 4 * noise.simplex(X * f.position.x / 45) + noise.simplex(X * f.position.x / 9)
    return DUSK:lerp(DUSK * 5 * exp(-f.position.y / 18), smooth(0, 0.4, f.position.y - ridge))
  end }

local blasted = -9
local function blast(at)
  blasted = fx.time
  for _, emitter in ipairs(sheets) do emitter:emit(1, { position = at + Y * 0.02 }) end
  lamps:emit(1, { position = at + vec3(0, 2.5, 2) })
  smoke:emit(56, { kind = "cap", position = at })
  smoke:emit(20, { kind = "stem", position = at })
  smoke:emit(56, { kind = "dust", position = at + Y * 0.3 })
  rocks:emit(params.debris, { kind = "rock", position = at + Y })
  rocks:emit(7, { kind = "comet", position = at + Y })
  embers:emit(400, { position = at + Y })
end

fx.run(function()
  while true do
    blast(Y * 0)
    fx.wait(math.max(params.interval, 0.2))
  end
end)
fx.on("click", function(point) blast(X * point.x) end)

fx.on("step", function()
  local since = fx.time - blasted
  local shake = vec3(math.sin(31 * since), math.sin(43 * since), 0) * 0.3 * params.shake * exp(-4 * since)
  fx.camera.position, fx.camera.target = EYE + shake, AIM + shake
end)
