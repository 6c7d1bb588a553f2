-- A phantom sword lands three quick cuts on a pillar and splits it with a fourth; click to add a cut of your own.

local params = fx.params {
  tint = { "#1478ff", doc = "Of the quick cuts" },
  finisher = { "#ff1030", doc = "Of the last cut" },
  width = { 0.52, min = 0.1, max = 0.8, doc = "Of a crescent, as a share of its radius" },
  linger = { 0.55, min = 0.2, max = 2, doc = "Seconds in which a crescent wears away" },
  sparks = { 60, min = 0, max = 400, step = 1, doc = "From each hit" },
  kick = { 1, min = 0, max = 3, doc = "How hard a hit jolts the camera" },
}

local X, Y, Z, WHITE, NIGHT = vec3(1, 0, 0), vec3(0, 1, 0), vec3(0, 0, 1), rgb("#fff"), rgb("#060914")
local EYE, HEART = vec3(0, 3.4, 11.5), vec3(0, 3, 0)
local ARC, SWING, FOLLOW = 4.2, 0.16, 0.19 -- The radians and seconds of a cut, and how long the sword stays after it.
local smooth = math.smoothstep
local function sweep(age) return ease.cubic_out(math.clamp(age / SWING, 0, 1)) end

-- A cut's plane: the blade travels along its y, `heading` from the right, and its belly leans by `open` from the eye.
local function plane(heading, open) return quat.axis_angle(Z, heading) * quat.look(vec3(0, 1, open), X) end
local LAST = plane(math.pi + 0.4, -0.55)

fx.scene { background = NIGHT, bloom = 0.8, ambient = "#2a3350", sun = { direction = vec3(-2, 1, 1), color = "#89c" } }
fx.scene { camera = { position = EYE, target = HEART } }

-- `heat` is highest where the blade's tip passed, and three levels of it give the bands of colour. `left` runs out
-- along the streaks, tail first, and glows just before it does.
local crescents = fx.emitter {
  name = "crescents", mesh = mesh.ring { inner = 0.15, arc = ARC }, lit = false,
  target = { angle = 0.35, scale = 1.08 }, ease = "quad_out",
  pixel = function(p, f)
    local along, depth = math.min(f.uv.x / (sweep(p.age) + 0.001), 1), 1 - f.uv.y
    local across = depth / (params.width * math.sin(3.14 * along ^ 1.3) ^ 2 + 0.001)
    local streak = noise.simplex(vec3(2.5 * f.uv.x - 1.5 * p.progress, 14 * depth, p.id))
      + 0.5 * noise.simplex(vec3(8 * f.uv.x - 4 * p.progress, 32 * depth, p.id))
    local heat = 1 - 0.9 * across ^ 0.8 + streak * (0.04 + 0.32 * across) - 0.2 * p.progress
    local left = 0.9 - 0.5 * across + 0.45 * streak + 0.6 * along - 2.05 * p.progress
    local color = (p.color * 0.03):lerp(p.color * (1.8 * heat - 0.2), smooth(0.2, 0.24, heat))
    color = color:lerp(p.color * 1.8 + Y * (0.1 + p.color.y), smooth(0.58, 0.62, heat))
    color = color:lerp(p.color * 6 + WHITE * 1.5, smooth(0.8, 0.86, heat)) + p.color * 5 * smooth(0.14, 0.06, left)
    return color, 0.98 * smooth(0, 0.04, math.min(heat, left)) * smooth(0, 0.008, depth) -- At 1 it would hide the hit.
  end,
}

-- The sword turns about its left edge, slowly back and then with its crescent, and keeps its flat side to the eye.
local swords = fx.emitter {
  name = "swords", sprite = "disc", align = "rotation", pivot = X * -0.5, order = 1,
  attributes = { start = quat.identity, raised = 0 }, init = { scale = vec3(1, 0.17, 1) },
  process = function(p)
    local windup = p.lifetime - FOLLOW
    p.raised, p.alpha = math.min(p.age / windup, 1), smooth(0, 0.1, math.min(p.age, p.lifetime - p.age))
    local turn = 1.3 - 0.8 * ease.cubic_out(p.raised) + (ARC - 0.5) * sweep(p.age - windup)
    p.rotation = quat.look(p.start * quat.axis_angle(Z, turn) * X, Z) * quat.euler(-math.pi / 2, -math.pi / 2, 0)
  end,
  pixel = function(p, f)
    local x = 1.25 * f.uv.x - 0.25
    local y = f.uv.y - 0.5 + 0.6 * (x - 0.5) ^ 2
    local half = x < 0.28 and 0.07 or x < 0.3 and 0.22 or 0.1 * math.sqrt(math.clamp(12 - 12 * x, 0, 1))
    local glint = smooth(0.08, 0, math.abs(x - 0.3 - 0.8 * p.raised))
    local steel = (y > 0 and WHITE + p.color * 3 or WHITE * 0.1 + p.color * 0.5) * (1 + 6 * glint)
    local grip = rgb(math.abs(x * 30 % 1 - 0.5) > 5 * math.abs(y) and "#ccc" or "#423")
    local color = x < 0.28 and grip or x < 0.3 and rgb("#fb4") or steel
    return color, x > 0.05 and p.alpha * smooth(0, 0.03, half - math.abs(y)) or 0
  end,
}

-- Each layer of a hit is one sprite, whose `draw` also gets polar coordinates. Ripples go under the bright ones.
local function layer(name, blend, lifetime, draw)
  return fx.emitter {
    name = name, blend = blend, order = blend == "add" and 2 or -1, soft = false, init = { lifetime = lifetime },
    pixel = function(p, f) return draw(p, (f.uv * 2 - X - Y):length(), (f.uv * 2 - X - Y):normalize()) end,
  }
end
local flashes = layer("flashes", "add", 0.14, function(p, r, way) -- Uneven spikes, hollowed from the middle.
  local nth, part = math.modf(13 * (math.atan2(way.y, way.x) / (2 * math.pi) + 0.5))
  local spike = (1 - math.abs(2 * part - 1)) ^ 2.5 * (0.52 + 0.38 * math.sin(nth * nth + p.id))
  local inside = math.min(0.1 + spike - r, r + 0.25 - 1.1 * p.progress)
  return vec3(4, 1.2, 0.15) * (0.5 + 30 * inside ^ 2), smooth(0, 0.015, inside)
end)
local rings = layer("rings", "add", 0.45, function(p, r, way) -- Thins as it slows, and breaks into arcs.
  local behind = ease.quart_out(p.progress) - r
  local thick = 0.05 * (1 - p.progress) * (1.8 - 3 * p.progress + noise.simplex(way * 1.5 + Z * p.id))
  return p.color * 3 + WHITE * 0.4, smooth(0, 0.012, behind) * smooth(0, 0.012, thick - behind)
end)
local lines = layer("lines", "add", 0.25, function(p, r, way) -- A needle along the cut.
  local core = (1 - r * math.abs(way.x)) * (1 - p.progress) ^ 2 - r * math.abs(way.y)
  return p.color * 5 + WHITE * 8 * core ^ 2, smooth(-0.1, 0.3, core) * smooth(1, 0.5, math.max(p.progress, r))
end)
local ripples = layer("ripples", "distort", 0.45, function(p, r, way)
  return way * 0.025, smooth(0.14, 0, math.abs(r - 0.85 * ease.quad_out(p.progress))) * (1 - p.progress)
end)
local lamps = fx.emitter { name = "lamps", light = { radius = 8 }, ease = "quint_out", target = { alpha = 0 } }

local sparks = fx.emitter {
  name = "sparks", sprite = "spark", blend = "add", stretch = 0.07, order = 2,
  init = {
    lifetime = { 0.25, 1.1 }, size = { 0.04, 0.12 },
    shape.cone { angle = 0.45, speed = { 0, 28 } }, shape.sphere { radius = 0.2, speed = { 0, 9 } },
  },
  process = {
    force.gravity(14), force.drag(2.2), collide.plane { bounce = 0.5 },
    over_life { color = { vec3(14, 7, 2), vec3(9, 2, 0.2), vec3(4, 0.3, 0) }, size = { 1, 1, 0 } },
  },
}

-- Before the last cut, light is drawn into the blade.
local motes = fx.emitter {
  name = "motes", blend = "add", trail = { seconds = 0.1, width = 0.06 }, attributes = { home = X },
  init = { size = 0, lifetime = { 0.25, 0.6 }, alpha = 0, shape.sphere { radius = 4, surface = true } },
  target = function(p) return { position = p.home, alpha = 1 } end, ease = "cubic_in",
}

-- A floor, and a grove against the haze, whose upright lines show the ripples.
fx.object { name = "floor", mesh = mesh.quad(), rotation = quat.look(Y), scale = 120, color = "#596078",
  pixel = function(_, f)
    local r = f.position:length()
    return NIGHT:lerp(f.color * (0.6 + 0.4 * smooth(0, 0.05, math.abs(r / 1.3 % 1 - 0.5))), smooth(12, 0, r))
  end }
local haze = fx.emitter { name = "haze", position = vec3(0, 3, -22), blend = "add", order = -2, soft = 25,
  init = { size = 85 }, target = { alpha = 0 }, ease = "quart_out" }
haze:emit(1, { lifetime = math.huge, color = "#203c68" })
fx.emitter { name = "grove", mesh = mesh.cylinder(), bursts = { { count = 46 } }, position = vec3(0, 8, -11),
  init = { lifetime = math.huge, scale = vec3(0.22, 18, 0.22), size = { 1, 1.5 }, angle = { -0.08, 0.08 },
    color = "#1c2830", shape.box { size = vec3(40, 0, 8) } } }

-- The pillar is two prisms that meet in the last cut's plane. Each cut leaves a scar where its plane crosses them.
local scars, jolt, finale = {}, X * 0, -9
local function prism(name, height)
  local vertices, triangles, slant = { Y * 0, Y * height }, {}, LAST * Z
  for i = 0, 4 do
    local corner, a, b = quat.axis_angle(Y, i * 0.4 * math.pi + 0.6) * X * 0.9, 3 + 2 * i, 3 + (2 * i + 2) % 10
    vertices[a], vertices[a + 1] = corner - Y * corner:dot(slant) / slant.y, corner + Y * height
    table.move({ { 1, b, a }, { 2, a + 1, b + 1 }, { a, b, b + 1 }, { a, b + 1, a + 1 } }, 1, 4, 4 * i + 1, triangles)
  end
  return fx.object {
    name = name, mesh = mesh.new { vertices = vertices, triangles = triangles }, position = HEART, color = "#767c8c",
    pixel = function(p, f)
      local at = p.rotation:inverse() * (f.position - p.position)
      local grain = 0.85 + 0.15 * noise.simplex(at * vec3(5, 1.5, 5))
      local color = f.color * grain
      for _, scar in ipairs(scars) do
        local heat, gap = math.exp(scar.time - fx.time) * grain ^ 3, (at - scar.at):dot(scar.normal)
        color = color:lerp(vec3(7, 3.5 * heat, heat ^ 3) * heat, smooth(0.045, 0.01, math.abs(gap)))
      end
      return color
    end,
  }
end
prism("stump", -HEART.y)
local top = prism("top", 2.2)

-- One cut, from the wind-up to the hit. It waits, so it needs a timeline.
local function cut(at, turn, radius, color, windup, power)
  local hub, way, front = at - turn * X * radius * 0.3, turn * Y, at + Z * 1.2
  local start, angle = turn * quat.axis_angle(Z, -0.55 * ARC), math.atan2(way.y, way.x)
  local blade = hub + start * vec3(0.7, 0.4, 0) * radius
  swords:emit(1, { position = hub, start = start, size = radius, color = color, lifetime = windup + FOLLOW })
  if windup > 0.5 then motes:emit(70, { position = blade, home = blade, color = color * 5 }) end
  fx.wait(windup)
  local lifetime = params.linger * power
  crescents:emit(1, { position = hub, rotation = start, size = 2 * radius, color = color, lifetime = lifetime })
  fx.wait(0.25 * SWING)
  flashes:emit(1, { position = front, size = 5.5 * power, angle = angle })
  rings:emit(1, { position = front, scale = vec3(3.6, 6.5, 1) * power, color = color, angle = angle })
  lines:emit(1, { position = front, scale = vec3(12, 0.25, 1) * power, color = color, angle = angle })
  ripples:emit(1, { position = front, size = 7 * power })
  lamps:emit(1, { position = front + Z, size = 0, color = color * 1.4 + vec3(0.9, 0.6, 0.2) })
  sparks:emit(params.sparks * power ^ 2, { position = front, direction = way })
  table.insert(scars, 1, { at = at - HEART, normal = turn * Z, time = fx.time })
  scars[5], jolt = nil, way * 0.12 * power ^ 2
end

fx.run(function()
  while true do
    cut(HEART + Y * 0.7, plane(-0.55, 0.6), 4.8, params.tint, 0.45, 1)
    cut(HEART + Y * 0.2, plane(math.pi - 0.7, 0.7), 4.5, params.tint, 0.25, 1)
    cut(HEART - Y * 0.7, plane(0.1, 0.25), 5.6, params.tint, 0.25, 1.15)
    fx.wait(0.25)
    finale = fx.time + 0.7 + 0.25 * SWING
    cut(HEART, LAST, 6.2, params.finisher, 0.7, 1.7)
    haze:emit(1, { color = params.finisher * 0.4 })
    sparks:emit(params.sparks, { position = HEART, direction = Y })
    fx.wait(1.3)
  end
end)

fx.on("click", function(point)
  fx.run(function() cut(point, plane(random.between(0, 6.3), 0.7), 3.5, params.tint, 0.1, 1) end)
end)

-- The camera creeps in before the finale, and is knocked along each cut. The pillar's top flies up, and is set back.
fx.on("step", function()
  local since, late = scars[1] and fx.time - scars[1].time or 0, fx.time - finale
  local shake = jolt * params.kick * math.exp(-9 * since) * math.cos(35 * since)
  local creep = smooth(-0.7, 0, late) * smooth(0.12, 0, late) * params.kick
  fx.camera.position, fx.camera.target = EYE + shake - Z * creep, HEART + shake
  local apart = ease.quart_out(math.clamp(late, 0, 1)) * smooth(1.4, 1, late)
  top.position, top.rotation = HEART + (LAST * Y * 0.8 + Y * 1.2) * apart, quat.euler(0, 0.6 * apart, 0.3 * apart)
end)
