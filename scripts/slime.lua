-- A slime mould. Each spore leaves a scent on a grid, sniffs ahead and to both sides, and turns toward
-- what it likes best. Nothing else draws the veins. The colony is drawn to the pointer.

local params = fx.params {
  spores = { 200000, min = 1000, max = 2000000, step = 1, doc = "How many are alive" },
  speed = { 1.2, min = 0.1, max = 3, doc = "How fast they crawl" },
  reach = { 0.25, min = 0, max = 1, doc = "How far ahead they sniff in a crowd" },
  spread = { 0.5, min = 0.1, max = 1.5, doc = "The angle at which they sniff to each side" },
  turn = { 20, min = 0, max = 60, doc = "How sharply they steer" },
  comfort = { 6, min = 1, max = 40, doc = "The scent that they like best" },
  hunger = { 4, min = -10, max = 10, doc = "How strongly the pointer draws them" },
}

fx.scene { background = "#030208", prewarm = 1, camera = { position = vec3(0, 0, 10.8), target = vec3(0, 0, 0) } }

local LIFETIME = 3

local scent = fx.grid { cells = { 640, 360 }, size = vec3(16, 9, 0), wrap = true, decay = 6, diffusion = 0.002 }
local tint = curve { { 0, rgb "#2040ff" * 2 }, { 0.25, rgb "#20c0e0" * 1.7 }, { 0.55, "#ff8034" }, { 1, "#ffd890" } }

local function food() return fx.input.pointer * vec3(1, 1, 0) end

local function turned(v, angle)
  local cos, sin = math.cos(angle), math.sin(angle)
  return vec3(v.x * cos - v.y * sin, v.x * sin + v.y * cos, 0)
end

-- Too much scent puts a spore off, so a vein that grows crowded splits.
local function liking(position)
  local strength = scent:at(position) / params.comfort
  return strength / (1 + strength ^ 3)
end

local function crawl(p, dt)
  local here = scent:at(p.position)
  local crowd = here / (here + 5)
  -- Lone spores are short-sighted, and spin fine threads between the veins.
  local nose = p.direction * (0.14 + params.reach * crowd ^ 2)
  local left = liking(p.position + turned(nose, params.spread))
  local right = liking(p.position + turned(nose, -params.spread))
  if liking(p.position + nose) < math.max(left, right) then
    p.direction = turned(p.direction, math.sign(left - right) * params.turn * dt)
  end
  p.direction = (p.direction + (food() - p.position):normalize() * (params.hunger * dt)):normalize()
  p.velocity, p.color = p.direction * params.speed, tint(crowd)
  scent:add(p.position, dt * (1.4e6 / params.spores))
end

fx.emitter {
  name = "spores",
  rate = params.spores / LIFETIME,
  wrap = scent.size,
  blend = "add",
  init = function(p)
    p.position = food() + vec3(3.8 * random.normal(), 2.2 * random.normal(), 0)
    p.direction = turned(vec3(1, 0, 0), math.random() * 2 * math.pi)
    p.lifetime, p.size = LIFETIME, 0.036
  end,
  process = { crawl, over_life { alpha = curve { { 0, 0 }, { 0.1, 1 }, { 0.8, 1 }, { 1, 0 } } } },
}
