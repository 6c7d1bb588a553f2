-- A brush paints mountains, plum blossom and bamboo in ink, then washes the sheet and begins again; drag to join in.

local params = fx.params {
  pace = { 1, min = 0.3, max = 4, doc = "How fast the painter works" },
  dryness = { 1, min = 0, max = 2, doc = "How soon the brush runs out" },
  bleed = { 1, min = 0, max = 3, doc = "How far wet ink creeps through the paper" },
  rest = { 5, min = 0, max = 60, doc = "Seconds for which a finished picture stays" },
  accent = { "#e0402c", doc = "The colour of the sun, the blossom and the seal" },
}

local PAPER, INK, SLATE, SPACING = rgb "#f3ecdb", rgb "#3a3938", rgb "#44566a", 0.025
fx.scene { persist = math.huge, hz = 30, background = PAPER, bloom = 0 }
fx.scene { camera = { position = vec3(0, 0, 10), height = 9 } }

local between, smoothstep, simplex, abs = random.between, math.smoothstep, noise.simplex, math.abs
local function toward(angle) return vec3(math.cos(angle), math.sin(angle), 0) end
local function wait(seconds) fx.wait(seconds / params.pace) end
local function tooth(position) return simplex(position * 21) end -- The grain of the paper, which every mark shares.

-- The first sheet is laid whole. Later ones sweep across as a band, and wash the old picture away.
local paper = fx.emitter {
  name = "paper",
  order = 1,
  init = { scale = vec3(7, 10, 1) },
  pixel = function(p, f)
    local grain, tide = tooth(f.position), simplex(f.position * vec3(0.5, 0.8, 0))
    local cover = smoothstep(0.5, 0.12, abs(f.uv.x - 0.5) * (1.3 + 0.25 * tide + 0.05 * grain))
    local shade = 1 + 0.02 * grain + 0.012 * tide - 0.0016 * f.position:dot(f.position)
    return PAPER * shade, p.velocity.x == 0 and 1 or cover ^ 3
  end,
}

-- The canvas keeps all that is drawn, so a mark lays down only what soaks in between `was` and `now`. Ink absorbs
-- light, so two half doses are as dark as a whole one, and the picture is the same at any step rate.
local function marks(name, attributes, soaked)
  attributes.was, attributes.now, attributes.dose = 0, 0, 1
  return fx.emitter {
    name = name,
    attributes = attributes,
    blend = "multiply",
    init = { lifetime = math.huge, color = INK },
    process = function(p)
      if p.now == 1 then p:kill() end
      p.was, p.now = p.now, p.age < p.seconds and p.age / p.seconds or 1
    end,
    pixel = function(p, f)
      local dose, ink = p.dose * math.max(soaked(p, f, tooth(f.position)), 0), vector.max(p.color, vector.one / 50)
      return vec3(ink.x ^ dose, ink.y ^ dose, ink.z ^ dose), 1
    end,
  }
end

-- A dab is one slice across a stroke. Its bristles are noise that is fine across the stroke and long along it.
local dabs = marks("dabs", { seconds = 0, along = 0, dry = 0, hairs = 0 }, function(p, f, grain)
  local across = (f.uv.y - 0.5) * 2.6
  local hair = simplex(vec3(p.along * 0.5, across * (1 + 3 * p.hairs), 0))
    + 0.6 * simplex(vec3(p.along * 0.9, across * (2 + 17 * p.hairs), 5))
  local edge = abs(across) + 0.1 * simplex(f.position * 4) + grain * 0.02 / (p.scale.y + 0.1)
  local wet = smoothstep(-0.2, 0.3, hair * 0.7 + grain * 0.35 + 1.3 - p.dry * (1.6 + 0.6 * across * across))
  local tone = 1 + 0.55 * across + 0.4 * across ^ 4 + 0.15 * hair
  return smoothstep(1.08, 0.9, edge) * wet * tone * (0.5 - abs(f.uv.x - 0.5))
end)

-- A blot creeps out along the fibres, fast and then slowly, and leaves a darker rim. A moon is left bare in it.
local blots = marks("blots", { seconds = 4, feather = 0.4, moon = 0 }, function(p, f, grain)
  local lobes = simplex(f.uv * vec3(2.5, 5, 0) + vec3(0, 0, p.id % 100))
  local fibre = 0.65 * lobes + 0.18 * simplex(f.position * 4) + 0.17 * grain
  local r = (f.uv - vec3(0.5, 0.5, 0)):length() * 2 * (1 + p.feather * (1 + 1.4 * fibre))
  local function by(t) return smoothstep(1, 0.93 - p.feather, r / (t + 1e-6) ^ 0.4) * t end
  local spared = smoothstep(p.moon - 0.04, p.moon, f.position:distance(p.position) + 0.015 * grain)
  return (by(p.now) - by(p.was)) * (0.7 + 0.6 * r ^ 4 - 0.5 * fibre) * spared
end)

-- A hill is a wash that runs down from its ridge into the mist. Where the paper is damp, the ridge feathers upward.
local hills = marks("hills", { seconds = 2 }, function(p, f, grain)
  local at, x = f.position + vec3(0, 0, p.id * 3.7 % 100), 2 * f.uv.x - 1
  local row, fine = at * vec3(1, 0, 1), simplex(at * vec3(7, 4, 1))
  local crags = 0.3 * abs(simplex(row * 0.45)) + 0.09 * abs(simplex(row * 1.6))
  local down = (0.95 * math.exp(-2.6 * x * x) - crags - f.uv.y) * p.scale.y + 0.025 * fine
  local folds = simplex(vec3(at.x * 1.5 - x * down * 3, at.y * 0.55, at.z) + vec3(0.08, 0, 0) * fine)
  local damp = 0.02 + 0.25 * math.min(params.bleed, 2) * smoothstep(0, 0.8, folds)
  local ridge = smoothstep(-damp, 0.02, down + damp * (0.3 * grain + 0.3 * fine))
  local rock = smoothstep(0, 0.2, folds + 0.15 * grain + 0.15 * fine - 0.2 * down) * (1 - folds) ^ 2
  local tone = math.exp(-1.3 * abs(down)) * (0.8 + 0.1 * grain + 1.1 * rock) + 0.6 * math.exp(-12 * abs(down))
  local arrives = math.clamp(0.3 * abs(x) + 0.25 * abs(down) + 0.04 * folds + 0.015 * grain, 0, 0.85)
  local share = smoothstep(0, 0.15, p.now - arrives) - smoothstep(0, 0.15, p.was - arrives)
  return share * ridge * tone * smoothstep(0, 0.6, f.uv.y * (1 + 0.15 * folds)) ^ 2 * smoothstep(1, 0.8, abs(x))
end)

local function blot(at, size, dose, seconds, feather, color)
  blots:emit(1, { position = at, size = size, dose = dose, seconds = seconds, feather = feather, color = color })
end

-- Now and then a wet dab bleeds into the paper about it.
local function dab(at, angle, width, dose, dry, along, hairs, color)
  dabs:emit(1, { position = at, angle = angle, scale = vec3(4 * SPACING, 1.3 * width + 0.005, 1), color = color,
    dose = dose, dry = dry * params.dryness, along = along, hairs = hairs })
  if math.random() < (0.3 - dry) * 0.3 then blot(at, width * (1 + 2.2 * params.bleed), dose * 0.14, 1.6, 0.4, color) end
  if math.random() < width * 0.15 then -- A full brush spatters.
    blot(at + random.in_sphere() * vec3(2, 2, 0) * width, 0.04 + 0.3 * width * math.random() ^ 5, dose, 0.3, 0.2, color)
  end
end

-- A brush is a speed, and the pressure and the dryness along a stroke.
local LEAF = { speed = 9, press = curve { 0.1, 0.75, 1, 0.9, 0.62, 0.28, 0 }, dry = curve { 0, 0.1, 0.7 } }
local CANE = { speed = 7, press = curve { 1.3, 1, 0.92, 0.9, 0.9, 0.92, 1, 1.3 }, dry = curve { 0, 0.5, 0.8, 0.4 } }
local BOUGH = { speed = 3.5, press = curve { 1.05, 0.8, 0.95, 0.68, 0.75 }, dry = curve { 0.1, 0.6, 0.8, 0.3 } }
local SWEEP = { speed = 7, dry = curve { 0, 0.3, 0.5, 0.6, 0.8, 1.3 },
  press = curve { { 0, 0.3 }, { 0.01, 0.8 }, { 0.04, 1.1 }, { 0.3, 0.6 }, { 0.6, 1 }, { 1, 0.5 } } }

-- Paints an arc that turns through `bend` about its mean `angle`, and returns its end.
local function stroke(brush, at, angle, length, width, dose, bend, color)
  local seed, count = between(0, 200), math.ceil(length / SPACING)
  for i = 0, count do
    local t, heading = i / count, angle + bend * (i / count - 0.5)
    dab(at, heading, width * brush.press(t), dose, brush.dry(t), seed + t * length, width, color)
    at = at + toward(heading) * SPACING
    wait(SPACING / brush.speed)
  end
  return at
end

-- A bough zigzags and thins. Each fork is a timeline of its own, so the tree grows everywhere at once.
local function branch(at, heading, width)
  local zig = math.random(2) * 2 - 3
  while width > 0.035 do
    local angle = heading + zig * between(0.1, 0.6)
    at = stroke(BOUGH, at, angle, between(0.3, 0.9) + 2 * width, width, 1, zig * between(-0.3, 0.6))
    at, width, zig = at - toward(angle) * (0.15 * width + 0.03), width * 0.72, -zig
    local fork, way, thin = at, heading - zig * between(0.5, 1), width * between(0.3, 0.6)
    fx.run(function()
      branch(fork, way, thin)
      for _ = 1, thin < 0.1 and math.random(2) or 0 do
        wait(between(0.3, 1.2))
        local heart, turn, size = fork + random.on_sphere() * vec3(0.3, 0.3, 0), between(0, 7), between(0.16, 0.3)
        blot(heart, size * 4 * params.bleed, 0.1, 2, 0.5, params.accent)
        for petal = 1, size < 0.21 and 1 or 5 do
          blot(heart + toward(turn + petal * 1.257) * size * 0.42, size, between(0.25, 0.9), 0.7, 0.15, params.accent)
          wait(0.06)
        end
        blot(heart, 0.08, 1, 0.3, 0.3)
      end
    end)
  end
  stroke(LEAF, at, heading, between(0.3, 0.9), 0.035, 1.2, between(-0.5, 0.5))
end

local function sprig(joint, way, dose)
  local tip = stroke(LEAF, joint, 1.57 + way * between(0.7, 1.3), between(0.7, 2), 0.04, dose, way * 0.6)
  local droop = -1.57 - way * between(0.4, 1.3)
  for leaf = -1.5, math.random(2) do
    local fan, length = droop + leaf * 0.5 + between(-0.15, 0.15), between(1.2, 2) - 0.2 * abs(leaf)
    stroke(LEAF, tip + toward(fan) * 0.1, fan, length, between(0.17, 0.28), dose, between(-0.5, 0.5))
  end
end

local function bamboo(side)
  for cane = 1, 4 do -- From far and pale to near and dark.
    local at = vec3(side * (4 + cane * 2.1 % 3.4 + between(-0.3, 0.3)), between(-5.6, -4.6), 0)
    local angle, width, dose = 1.57 + side * between(-0.08, 0.16), 0.12 + 0.06 * cane, 0.07 * 1.95 ^ cane
    while at.y < 4.5 do
      local joint = stroke(CANE, at, angle, between(1.5, 2.1), width, dose * 0.6, side * 0.04)
      stroke(LEAF, joint - toward(angle - 1.57) * width * 0.8, angle - 1.57, width * 1.6, 0.07, dose * 2, 0.8)
      if joint.y > -2 then fx.run(function() sprig(joint, math.random() < 0.8 and side or -side, dose) end) end
      at, angle = joint + toward(angle) * 0.08, angle + side * 0.03
    end
  end
end

local function plum(side) branch(vec3(side * 8.3, between(0.2, 1.4), 0), 1.57 + side * between(1.42, 1.6), 0.68) end

local function circle(side)
  local start = between(3.4, 4.6)
  stroke(SWEEP, vec3(side * 4.3, 1, 0) + toward(start) * 2.5, start - 4.62, 15, 0.85, 1.2, -6.1)
end

-- Small drawings, with each stroke's x, y, angle, length, width and bend. The seal says "nine".
local BOAT = { { -0.6, 0.06, 0, 1.3, 0.1, 0.6 }, { 0.1, 0, 1.7, 0.36, 0.13, 0.3 }, { -0.08, 0.3, 0.1, 0.3, 0.06, -1 },
  { 0.1, 0.15, 0.5, 0.8, 0.02, -0.5 }, { -1, -0.16, 0, 1.7, 0.035, 0 }, { -0.3, -0.3, 0, 1.9, 0.025, 0 } }
local BIRD = { { 0, 0, 0.55, 0.26, 0.04, -0.9 }, { 0, 0, 2.7, 0.22, 0.04, 0.9 } }
local SEAL = { { 0, 0, 0, 0.5, 0.04, 0 }, { 0.5, 0, 1.57, 0.5, 0.04, 0 }, { 0.5, 0.5, 3.14, 0.5, 0.04, 0 },
  { 0, 0.5, 4.71, 0.5, 0.04, 0 }, { 0.22, 0.42, 4.4, 0.34, 0.05, -0.7 }, { 0.1, 0.31, 0, 0.2, 0.05, 0 },
  { 0.32, 0.33, 5.1, 0.27, 0.05, 1.7 } }
local function sketch(strokes, brush, at, color)
  for _, s in ipairs(strokes) do stroke(brush, at + vec3(s[1], s[2], 0), s[3], s[4], s[5], 1.1, s[6], color) end
  wait(0.15)
end

fx.run(function()
  paper:emit(1, { scale = vec3(24, 10, 1), lifetime = 0.15 })
  fx.wait(0.2)
  for sheet = 0, math.huge do
    local side, subject = 1 - sheet % 2 * 2, ({ plum, bamboo, circle })[sheet % 3 + 1]
    local sun = vec3(-side * between(3.2, 5.5), between(2.3, 2.9), 0)
    if sheet % 5 % 2 == 0 then
      blot(sun, between(1.5, 2.3), 0.8, 2.5, 0.022, params.accent)
    else
      blots:emit(1, { position = sun, scale = vec3(13, 5, 1), color = SLATE, dose = 0.33, moon = 0.75 })
    end
    for i = 1, 7 do
      local size = vec3(between(5, 8), between(2.8, 5.4) - 0.28 * i, 1)
      local place = vec3(-side * ((i + sheet) * 4.94 % 8 - 0.4), size.y / 2 - 1.6 - 0.42 * i, 0)
      hills:emit(1, { position = place, scale = size, color = SLATE:lerp(INK, i / 8), dose = 0.12 + 0.016 * i * i })
      wait(0.4)
    end
    subject(side)
    for i = 1, 5 do sketch(BIRD, LEAF, sun + vec3(side * (0.45 * i - 0.3), 0.15 * i + between(-0.6, 0.3), 0)) end
    sketch(BOAT, LEAF, vec3(side * (subject == bamboo and 2.4 or 4.2), -3.5, 0))
    sketch(SEAL, CANE, vec3(-side * 7.2 - 0.25, 3.5, 0), params.accent)
    fx.wait(params.rest + 2)
    paper:emit(1, { position = vec3(-12 * side, 0, 0), velocity = vec3(11 * side, 0, 0), lifetime = 2.3 })
    fx.wait(2)
  end
end)

-- Your own brush bleeds where it lands, swells when it is slow, and runs dry as it goes.
local tip, girth, travelled = vec3(0, 0, 0), 0, 0
fx.on("click", function(point)
  tip, girth, travelled = point, 0.1, 0
  blot(point, 0.5 + 0.8 * params.bleed, 0.5, 2, 0.4)
end)
fx.on("step", function(dt)
  local way = fx.input.pointer - tip
  for _ = 1, fx.input.down("mouse_left") and way:length() * (1 - math.exp(-20 * dt)) / SPACING or 0 do
    tip, travelled = tip + way:normalize() * SPACING, travelled + SPACING
    girth = math.lerp(girth, 0.75 / (1 + way:length()), 0.05)
    dab(tip, math.atan2(way.y, way.x), girth, 1, travelled / (travelled + 9), travelled, 0.5)
  end
end)
