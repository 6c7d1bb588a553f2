-- Every star pulls on every other: nine million pairs in each step. A handler lists where the stars
-- are, and the hook loops over that list. Change `softening` or the colours, and save.

local params = fx.params {
  stars = { 3000, min = 2, max = 10000, step = 1, doc = "How many" },
  gravity = { 1, min = 0, max = 3, doc = "How hard they pull" },
  softening = { 0.3, min = 0.05, max = 2, doc = "The distance within which the pull fades" },
}

fx.scene { background = "#03040b", camera = { position = vec3(0, 9, 10), target = vec3(0, 0, 0) } }

local RADIUS, MASS = 5, 30
local bodies = {}

local stars = fx.emitter {
  name = "stars",
  bursts = { { count = params.stars } },
  blend = "add",

  -- A disc that turns about as fast as it must to hold itself up.
  init = function(p)
    local r, angle = RADIUS * math.random() ^ 0.7, math.random() * 2 * math.pi
    local outward = vec3(math.cos(angle), 0, math.sin(angle))
    local inside = MASS * (r / RADIUS) ^ 1.4
    p.position = outward * r + random.in_sphere() * 0.1
    p.velocity = outward:cross(vec3(0, 1, 0)) * math.sqrt(1.2 * inside / (r + 0.3))
    p.lifetime = math.huge
    p.size = random.between(0.05, 0.16)
  end,

  process = function(p, dt)
    local pull = vec3(0, 0, 0)
    for _, body in ipairs(bodies) do
      local offset = body.position - p.position
      local distance = math.sqrt(offset:dot(offset) + params.softening ^ 2)
      pull = pull + offset * (body.mass / distance ^ 3)
    end
    p.velocity = p.velocity + pull * (params.gravity * dt)
    p.color = rgb("#4f8dff"):lerp(rgb("#ffc070"), math.min(pull:length() / 5, 1)) * 2
  end,
}

fx.on("step", function()
  bodies = {}
  stars:each(function(p)
    table.insert(bodies, { position = p.position, mass = MASS / params.stars })
  end)
end)
