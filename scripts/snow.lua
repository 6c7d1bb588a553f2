-- Flakes leave one point through a patch of a sphere, all at the same speed, and fade in ten steps.

local params = fx.params {
  interval = { 0.1, min = 0.002, max = 0.5, doc = "Seconds between flakes" },
  lifetime = { 2, min = 0.2, max = 6, doc = "Seconds that each lasts" },
  speed = { 3.708, min = 0, max = 10, doc = "Units a second" },
  spread = { 0.5, min = 0, max = 1, doc = "0 is a line, 1 a whole hemisphere" },
}

fx.scene { background = "#060c1e", camera = { position = vec3(0, 0.6, 9), target = vec3(0, 0.6, 0) } }

-- Six arms, each a long sliver with three pairs of barbs.
local function snowflake(radius)
  local vertices, triangles = {}, {}
  local function sliver(from, angle, length)
    local along, n = vec3(math.cos(angle), math.sin(angle), 0) * length, #vertices
    local side = vec3(-math.sin(angle), math.cos(angle), 0) * (radius * 0.05)
    for i, corner in ipairs { vec3(0, 0, 0), along * 0.5 - side, along, along * 0.5 + side } do
      vertices[n + i] = from + corner
    end
    table.insert(triangles, { n + 1, n + 2, n + 3 })
    table.insert(triangles, { n + 1, n + 3, n + 4 })
  end
  for arm = 1, 6 do
    local angle = arm * math.pi / 3
    sliver(vec3(0, 0, 0), angle, radius)
    for barb, length in ipairs { 0.3, 0.38, 0.22 } do
      local from = vec3(math.cos(angle), math.sin(angle), 0) * (radius * barb * 0.24)
      sliver(from, angle + math.pi / 3, radius * length)
      sliver(from, angle - math.pi / 3, radius * length)
    end
  end
  return mesh.new { vertices = vertices, triangles = triangles }
end

fx.emitter {
  name = "moonlight",
  bursts = { { time = 0, count = 1 } },
  blend = "add",
  init = { lifetime = math.huge, position = vec3(0, 5, -4), size = 30, color = rgb("#3f74c8") * 0.35 },
}

fx.emitter {
  name = "snow",
  position = vec3(0, 4, 0),
  rotation = quat.euler(math.pi / 2, 0, 0), -- its forward points down
  rate = 1 / math.max(params.interval, 1e-4),
  mesh = snowflake(0.5),
  lit = false,
  blend = "add",

  init = function(p)
    local spread = math.clamp(params.spread, 0, 1)
    local x = random.between(-spread, spread)
    local reach = math.min(math.sqrt(1 - x * x), spread)
    local y = random.between(-reach, reach)
    -- A particle starts with its emitter's rotation: aim by that, then give it one of its own.
    p.direction = p.rotation * vec3(x, y, math.sqrt(math.max(1 - x * x - y * y, 0)))
    p.velocity = p.direction * params.speed
    p.rotation = quat.euler(random.between(-0.6, 0.6), random.between(-0.6, 0.6), random.between(0, math.pi))
    p.lifetime = params.lifetime
    p.size = random.between(0.35, 0.85)
    p.color = rgb("#bfe0ff") * 2
  end,

  process = function(p)
    -- The small extra keeps rounding from putting a fade off by a step.
    p.alpha = 1 - math.floor(p.progress * 10 + 1e-5) / 10
  end,
}
