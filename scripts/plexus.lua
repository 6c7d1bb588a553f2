-- A ringed world of linked points that signals race through; the pointer parts it, and a click fires it.

local params = fx.params {
  reach = { 0.9, min = 0.5, max = 1.5, doc = "How close two points must be for a link" },
  speed = { 2.6, min = 1, max = 8, doc = "How fast a signal travels" },
  spread = { 0.6, min = 0.1, max = 1, doc = "The share of links that carry a signal" },
  blur = { 1, min = 0, max = 3, doc = "How much whatever is out of focus swells" },
  inner = { "#ff2e7e", doc = "The colour of the globe" },
  outer = { "#19d2ff", doc = "The colour of the ring" },
}

fx.scene { background = "#02030a", bloom = 1.2, prewarm = 2 }

local GLOBE, RING, GOLDEN, TURN = 520, 950, 2.39996, 2 * math.pi
local UP, TILT, HOT, DEEP = vec3(0, 1, 0), quat.euler(0.16, 0, 0.33), vec3(5, 2.2, 0.45), rgb "#4a34ff"
local HEAT = curve { { 0, HOT * 1.5 }, { 0.1, HOT * 0.7 }, { 0.5, vec3(2.4, 0.6, 0.08) }, { 1, vec3(1, 0.1, 0.05) } }
local nodes
local hand, mouse, stirred = vec3(0, 0, 0), nil, 0 -- The pointer, smoothed, and how much it has moved of late.

local function depth(position)
  return (position - fx.camera.position):dot((fx.camera.target - fx.camera.position):normalize())
end
local function fog(position) return 1 / (1 + (depth(position) / 14.2) ^ 9) end
local function blur(position) return params.blur * math.max(math.abs(depth(position) - 11.5) - 2, 0) end

-- A point out of focus spreads the same light over a wider disc, with a bright rim.
local function bokeh(p, f)
  local r, sharp = (f.uv - vec3(0.5, 0.5, 0)):length() * 2, p.core / p.size
  return p.color, p.alpha * math.smoothstep(1, 0.8, r) * sharp ^ 2 * (1 + (1 - sharp) * r ^ 4)
end

fx.emitter { name = "haze", blend = "add", init = { lifetime = math.huge, size = 26, color = DEEP * 0.05 } }:emit(1)

-- A signal is a strip laid along the link between two nodes. A spark runs up it, and the wire cools behind.
local function span(p)
  local a, b = nodes:get(p.source).position, nodes:get(p.goal).position
  p.position, p.velocity, p.scale, p.alpha = (a + b) / 2, b - a, vec3(0.07, a:distance(b), 1), fog(a) ^ 2
end
local signals = fx.emitter {
  name = "signals",
  attributes = { source = 0, goal = 0, seconds = 1 },
  align = "velocity",
  blend = "add",
  init = span,
  process = span,
  pixel = function(p, f)
    local since, across = p.age - f.uv.y * p.seconds, math.abs(2 * f.uv.x - 1)
    local core = math.smoothstep(0.4 + 0.6 * math.exp(-12 * math.abs(since)), 0, across)
    return HEAT(since), p.alpha * core * math.smoothstep(-0.02, 0, since) * (1 - p.progress)
  end,
}

-- Turning by the golden angle spaces points evenly, so the links make triangles rather than knots.
local function place(p)
  local around, y = vec3(math.cos(p.id * GOLDEN), 0, math.sin(p.id * GOLDEN)), 1 - 2 * (p.id - 0.5) / GLOBE
  if p.id <= GLOBE then
    p.home = (around * math.sqrt(1 - y * y) + UP * y + random.in_sphere() * 0.08):normalize() * 3.3
  else
    local out = (p.id - GLOBE) / RING
    p.home = around * (5.3 + 3.4 * out + 2.6 * out ^ 8) + random.in_sphere() * vec3(0.3, 0.1 + 0.7 * out ^ 6, 0.3)
  end
  p.lifetime, p.weight = math.huge, math.random() ^ 6
end

local function drift(p)
  local globe, t = p.id <= GLOBE, 20 * math.sin(fx.time / 100)
  local home = quat.axis_angle(UP, globe and fx.time * 0.08 % TURN or -fx.time * 0.03 % TURN) * p.home
  local swell = (globe and home * 0.05 or UP * 0.25) * noise.simplex4(home / 3.5, t)
  local at = TILT * (home + swell + noise.curl(p.home + UP * t) * 0.03)
  -- The pointer parts the points along its whole line of sight, like a lens.
  local sight = (hand - fx.camera.position):normalize()
  local aside = at - hand - sight * (at - hand):dot(sight)
  p.touch = stirred * math.exp(-0.7 * aside:dot(aside))
  p.position = at + aside * p.touch * 0.9
end

-- A rested node that sees a neighbour fire calls a signal over, and fires in turn when `since` climbs back to 0.
-- Each wave finds different links open, and its charge is how far it has left to go.
local function relay(p, dt)
  p.since = p.since + dt
  if p.since < 1.6 then return end
  for q, _, distance in p:near(params.reach * 0.9) do
    local firing = q.since >= 0 and q.since < 0.15 and q.charge > 0
    if firing and (p.id * q.id % 97 * 0.618 + q.wave) % 1 < params.spread then
      p.since, p.charge, p.wave = -distance / params.speed, q.charge - distance, q.wave
      signals:emit(1, { source = q.id, goal = p.id, seconds = -p.since })
      break
    end
  end
end

local function shine(p)
  local flash = p.since >= 0 and math.exp(-5 * p.since) or 0
  local tint = p.id <= GLOBE and params.inner:lerp(DEEP, math.smoothstep(3, -2.5, p.position.y - p.position.x / 2))
    or params.outer:lerp(DEEP, math.smoothstep(5, 9, p.home:length())) * 0.6
  p.color, p.alpha = tint * (1.5 + 2 * p.weight + 7 * p.touch) + HOT * 0.2 * flash, fog(p.position)
  p.core = 0.05 + 0.08 * p.weight + 0.08 * flash
  p.size = p.core + 0.04 * blur(p.position)
end

nodes = fx.emitter {
  name = "nodes",
  bursts = { { count = GLOBE + RING } },
  attributes = { home = UP, weight = 0, core = 0, touch = 0, since = 9, charge = 0, wave = 0 },
  blend = "add",
  links = { within = params.reach, width = 0.014 },
  init = place,
  process = { drift, relay, shine },
  pixel = bokeh,
}

-- A facet is a square laid on three linked nodes, which its pixels trim to their triangle.
fx.emitter {
  name = "facets",
  rate = 380,
  attributes = { first = 0, second = 0, third = 0, a = UP, b = UP, c = UP },
  align = "rotation",
  blend = "add",
  init = function(p)
    local a = nodes:get(math.random(GLOBE + RING))
    local b = a and a:nearest(params.reach)
    if not b then return end
    for c in a:near(params.reach * 0.85) do
      if c.id ~= b.id and c.position:distance(b.position) < params.reach * 0.85 then
        p.first, p.second, p.third, p.lifetime = a.id, b.id, c.id, 3
      end
    end
  end,
  process = function(p)
    local a, b, c = nodes:get(p.first), nodes:get(p.second), nodes:get(p.third)
    if not (a and b and c) then return p:kill() end
    p.a, p.b, p.c, p.size = a.position, b.position, c.position, params.reach * (1.3 + a.touch)
    p.position, p.rotation = (p.a + p.b + p.c) / 3, quat.look((p.b - p.a):cross(p.c - p.a))
    p.color, p.alpha = a.color, a.alpha * math.sin(math.pi * p.progress) * (0.05 + 0.25 * (p.id % 5 / 4) ^ 3)
  end,
  pixel = function(p, f)
    local a, b, c = p.a - f.position, p.b - f.position, p.c - f.position
    local inside = a:cross(b):dot(b:cross(c)) > 0 and b:cross(c):dot(c:cross(a)) > 0
    return p.color, inside and p.alpha * (0.2 + 1.5 * math.exp(-5 * a:length())) or 0
  end,
}

fx.emitter {
  name = "dust",
  bursts = { { count = 420 } },
  attributes = { core = 0.035 },
  blend = "add",
  wrap = vec3(34, 18, 20),
  init = { lifetime = math.huge, velocity = vec3(-0.12, 0.03, 0), shape.box { size = vec3(34, 18, 20) } },
  process = function(p)
    p.size, p.color = p.core + 0.035 * blur(p.position), p.id % 3 == 0 and params.inner or params.outer
  end,
  pixel = bokeh,
}

-- Fires the node that is seen nearest to a point.
local function fire(point, charge)
  local sight, best, id = (point - fx.camera.position):normalize(), math.huge, nil
  for q in nodes:all() do
    local miss = (q.position - point):cross(sight):length() + 0.1 * depth(q.position)
    if miss < best then best, id = miss, q.id end
  end
  nodes:each(function(p)
    if p.id == id then p.since, p.charge, p.wave = 0, charge, math.random() end
  end)
end

fx.on("click", function(point) fire(point, 14) end)
fx.on("step", function(dt)
  local turn = 0.3 * math.sin(fx.time * 0.13)
  local eye = vec3(13.5 * math.sin(turn), 2.8 + 0.8 * math.sin(fx.time * 0.19), 13.5 * math.cos(turn))
  fx.camera.position, fx.camera.target = eye, vec3(-1.5, -0.7, 0)
  local moved = mouse and mouse ~= fx.input.mouse
  stirred = moved and math.min(stirred + 6 * dt, 1) or stirred * math.exp(-0.7 * dt)
  hand, mouse = hand:lerp(fx.input.pointer, 1 - math.exp(-10 * dt)), fx.input.mouse
end)

fx.run(function()
  while true do
    fx.wait(1.4)
    fire(TILT * vec3(random.between(-6, 3), 0, 5.5), 9)
    fx.wait(1.4)
    fire(random.between(vec3(-2, 0, 2), vec3(2, 2.5, 2)), 7)
  end
end)
