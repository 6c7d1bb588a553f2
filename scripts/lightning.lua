-- Lightning: a leader feels its way down from the clouds, and return strokes flicker up the channel that it finds.
-- Click to call down a bolt of your own.

local params = fx.params {
  interval = { 1.8, min = 0.5, max = 8, doc = "Seconds between strikes" },
  forks = { 1, min = 0, max = 2, doc = "How readily a bolt branches" },
  jagged = { 0.24, min = 0, max = 0.35, doc = "How far it strays from a straight line" },
  leader = { 0.3, min = 0.05, max = 1.5, doc = "Seconds that it takes to reach the ground" },
  tint = { "#8f8cff", doc = "The colour of the air around it" },
}

local AIM, UP, WHITE, TOP = vec3(0, 7.6, 0), vec3(0, 1, 0), vec3(1, 1, 1), 16

fx.scene { bloom = 1.3, ambient = "#1d2238", sun = { direction = vec3(-0.4, 1, -0.3), color = "#303a58" } }
fx.scene { camera = { position = vec3(0, 4.5, 28), target = AIM } }

-- Brightness in the seconds after the leader lands: three strokes up one channel, and then its afterglow.
local strokes = curve {
  { 0, 1 }, { 0.07, 0.8 }, { 0.15, 0.06 }, { 0.2, 0.03 }, { 0.21, 0.6 }, { 0.3, 0.05 }, { 0.38, 0.02 },
  { 0.39, 0.9 }, { 0.52, 0.12 }, { 0.7, 0.015 }, { 1.1, 0 },
}

-- Noise that is worked out once and kept in a grid costs a pixel far less. Its creases make it look like cauliflower.
local billows = fx.grid {
  name = "billows", cells = { 192, 192 }, size = vec3(6, 6, 0), wrap = true,
  value = function(at)
    local sum = 0
    for octave = 0, 3 do sum = sum + math.abs(noise.simplex(at * (0.6 * 2.1 ^ octave))) / 2.2 ^ octave end
    return sum - 0.6
  end,
}

-- Each particle is a corner of a ribbon. All are born at once, and light up as the leader passes them.
local bolts = fx.emitter {
  name = "bolts",
  attributes = { strand = 0, along = 0, power = 1 },
  blend = "add",
  ribbon = { by = "strand" },
  init = function(p) p.lifetime = params.leader + 1.1 end,
  process = function(p)
    local since, behind = p.age - params.leader, p.age / params.leader - p.along
    local glow = behind > 0 and 0.7 + 9 * math.exp(-16 * behind) or 0
    -- The forks lead nowhere, so only the first stroke lights them.
    if since >= 0 then glow = p.power == 1 and 60 * strokes(since) or (1 + 36 * p.power) * math.exp(-11 * since) end
    p.color = params.tint:lerp(vec3(1, 0.35, 0.8), math.smoothstep(0.55, 0.9, since)) * glow
    p.size = 0.035 + 0.22 * p.power * (since >= 0 and 0.3 + 0.7 * strokes(since) or 0.2)
    p.alpha = math.smoothstep(TOP, TOP - 3, p.position.y) ^ 2
  end,
}

-- These are never seen: only their light is.
local flashes = fx.emitter {
  name = "flashes",
  attributes = { wait = 0 },
  light = { radius = 12 },
  init = { lifetime = 2.6, size = 0 },
  process = function(p) p.alpha = p.age < p.wait and 0.06 * p.age / p.wait or strokes(p.age - p.wait) end,
}

-- `shade` lets the flashes light each puff, and `pixel` cuts it from its own part of the noise.
fx.emitter {
  name = "clouds",
  bursts = { { count = 90 } },
  wrap = vec3(100, 0, 0),
  shade = true,
  init = function(p)
    local depth = random.between(-28, 4)
    p.position = vec3(100 * p.index / p.count, TOP + depth / 7 + random.between(0, 5), depth)
    p.size, p.scale, p.lifetime, p.velocity = random.between(9, 14), vec3(1.5, 0.8, 1), math.huge, vec3(0.4, 0, 0)
  end,
  pixel = function(_, f)
    local out = f.uv * 2 - vec3(1, 1, 0)
    local at = out * vec3(1.6, 0.85, 0) + random.between(-WHITE, WHITE) * 1.4
    local lump = billows:at(at)
    local depth = 0.68 - out:length() + 0.34 * lump
    -- Lumps catch the light from below, and the thin edge lets it through.
    local relief = 0.3 + 0.3 * lump + 0.6 * (billows:at(at + UP * 0.07) - lump) + math.exp(-9 * math.max(depth, 0))
    return f.color * math.max(relief, 0.1), math.smoothstep(0, 0.12, depth) * 0.92
  end,
}

local sparks = fx.emitter {
  name = "sparks",
  blend = "add",
  trail = { seconds = 0.14, width = 0.05 },
  init = { lifetime = { 0.3, 1.7 }, size = 0.06, shape.cone { angle = 1.3, speed = { 2, 17 } } },
  process = {
    force.gravity(12), force.drag(1.2), collide.plane { bounce = 0.35, friction = 0.4 },
    over_life { color = { vec3(7, 5, 3), vec3(7, 2.2, 0.4), vec3(3, 0.5, 0.05), vec3(0, 0, 0) } },
  },
}

-- A ring races out over the ground, and leaves cracks that cool.
local scars = fx.emitter {
  name = "scars",
  align = "rotation",
  blend = "add",
  light = { radius = 5 },
  init = { lifetime = 3, size = 12, color = vec3(6, 1.3, 0.15), rotation = quat.look(UP) },
  process = over_life { alpha = { 1, 0.35, 0.1, 0 } },
  pixel = function(p, f)
    local out = f.uv * 2 - vec3(1, 1, 0)
    local far, grain = out:length(), noise.simplex(out * 1.5 + out:normalize() * 1.3 + p.position)
    local crack = math.smoothstep(0.22, 0, math.abs(grain) + 0.35 * far) * p.alpha
    local front = 1 - math.exp(-6 * p.age)
    local ring = math.exp(-30 * math.abs(far + 0.04 * grain - 0.85 * front)) * (1 - front) ^ 2 * (7 + 6 * grain)
    return p.color * crack + params.tint * ring, 1
  end,
}

-- Halving a line again and again, and pushing each new middle aside, makes it jagged at every scale.
local function split(points, from, to)
  local length = from:distance(to)
  if length < 0.45 then return table.insert(points, to) end
  local aside = (to - from):cross(random.on_sphere()):normalize()
  local middle = from:lerp(to, 0.5) + aside * (length * math.min(params.jagged, 0.4) / (1 + length / 14))
  split(points, from, middle)
  split(points, middle, to)
end

-- Each channel is one strand, and so one ribbon. `start` says how far the leader has come when it gets there.
local strands = 0
local function channel(from, to, start, power)
  local points, length, due, side = { from }, from:distance(to), math.random(), math.sign(random.normal())
  split(points, from, to)
  strands = strands % 10000 + 1
  local strand = strands
  for i, point in ipairs(points) do
    local share = i / #points
    local along, left = start + share * length / TOP, power == 1 and 1 or power * (1 - share)
    bolts:emit(1, { position = point, strand = strand, along = along, power = left })
    due = due + math.random() * params.forks * length / #points
    if due > 1 and length * (1 - share) > 2 then
      due, side = 0, -side
      local way = (to - from):normalize() + vec3(side * random.between(0.5, 1.3), -0.2, random.between(-0.4, 0.4))
      channel(point, point + way:normalize() * (length * (1 - share) * random.between(0.35, 0.8)), along, left / 2)
    end
  end
end

-- When the last bolt landed, and where it left the clouds.
local landed, spot = -10, UP
local function strike(ground)
  local top = ground + vec3(random.between(-5, 5), TOP, -4)
  channel(top, ground, 0, 1)
  flashes:emit(1, { position = top - vec3(0, 0, 2), color = params.tint * 4 + WHITE * 0.5, wait = params.leader })
  flashes:emit(1, { position = ground + UP * 3, color = params.tint * 3 + WHITE, wait = params.leader })
  fx.wait(params.leader)
  landed, spot = fx.time, top
  sparks:emit(110, { position = ground })
  scars:emit(1, { position = ground + UP * 0.05 })
end

fx.on("click", function(point) fx.run(function() strike(vec3(point.x, 0, 0)) end) end)
fx.run(function()
  while true do
    fx.run(function() strike(vec3(random.between(-9, 9), 0, random.between(-1, 5))) end)
    -- Between strikes, the clouds flicker from deep within.
    for _ = 1, 2 do
      fx.wait(params.interval * random.between(0.35, 0.65))
      flashes:emit(1, { position = random.between(vec3(-25, 14, -20), vec3(25, 18, -6)), color = params.tint * 2 })
    end
  end
end)

-- Each stroke jolts the camera.
fx.on("step", function()
  fx.camera.target = AIM + random.on_sphere() * (0.08 * strokes(fx.time - landed))
end)

fx.object {
  name = "ground", mesh = mesh.quad(), rotation = quat.look(UP), scale = vec3(200, 80, 1), color = "#565c68",
  pixel = function(_, f)
    local rough = 0.6 + 0.25 * noise.simplex(f.position * 0.4) + 0.3 * noise.simplex(f.position * vec3(3, 1, 1.4))
    return (f.color * rough):lerp(rgb("#151a2a"), math.smoothstep(10, -40, f.position.z))
  end,
}

-- The sky flashes too, and shows the hills against it.
fx.object {
  name = "sky", mesh = mesh.quad(), position = vec3(0, 20, -40), scale = vec3(200, 60, 1), lit = false,
  pixel = function(_, f)
    local x, y = f.position.x, f.position.y
    local flash = strokes(fx.time - landed) * 0.2 / (1 + (x - 2 * spot.x) ^ 2 / 300)
    local color = rgb("#3a4668") * (0.1 + math.exp(-y / 6)) + params.tint * flash
    for range = 1, 3 do
      local ridge = 5.5 - 1.6 * range - (5.5 - 1.4 * range) * billows:at(vec3(x / 30, range, 0))
      color = color * (1 - 0.45 * math.smoothstep(0.1, -0.1, y - ridge))
    end
    return color
  end,
}
