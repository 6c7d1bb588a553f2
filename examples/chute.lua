-- Sand runs down a spiral chute that slowly turns, and sprays over the floor. One mesh is both drawn and collided with.

local params = fx.params {
  grains = { 800, min = 0, max = 5000, doc = "Grains a second" },
  friction = { 0.06, min = 0, max = 0.5, doc = "Of the chute" },
  turning = { 0.5, min = -3, max = 3, doc = "Radians a second" },
}

fx.scene { background = "#0b0d16", camera = { position = vec3(0, 11, 10.5), target = vec3(0, 2.8, 0) } }

-- A gutter, swept along a spiral that widens as it falls.
local function spiral(length, width)
  local vertices, triangles = {}, {}
  for i = 0, length do
    local t = i / length
    local out = vec3(math.cos(t * 14), 0, math.sin(t * 14))
    local middle = out * (0.5 + 3 * t) + vec3(0, 6.4 - 5.2 * t, 0)
    for j = 0, width do
      local angle, at = -0.9 + 2.7 * j / width, #vertices + 1
      vertices[at] = middle + (out * math.sin(angle) - vec3(0, math.cos(angle), 0)) * 0.5
      if i > 0 and j > 0 then
        table.insert(triangles, { at, at - 1, at - width - 2 })
        table.insert(triangles, { at, at - width - 2, at - width - 1 })
      end
    end
  end
  return mesh.new { vertices = vertices, triangles = triangles }
end

local chute = fx.object { name = "chute", mesh = spiral(180, 10), color = "#2f5f86" }
local by_speed = curve { { 0, "#7a2a18" }, { 3, "#ff8a30" }, { 8, "#ffeab0" } }

-- Grains do not meet each other, so chance stands in for that.
local function jostle(p, dt) p.velocity = p.velocity + random.in_sphere() * p.velocity:length() * math.sqrt(dt) / 2 end
local function scatter(p, _, speed) p.velocity = p.velocity + random.in_sphere() * vec3(1, 0.5, 1) * (speed / 2) end

local sand = fx.emitter {
  name = "sand",
  rate = params.grains,
  blend = "add",
  init = { lifetime = { 9, 11 }, size = { 0.08, 0.16 }, shape.sphere { radius = 0.2 } },
  process = {
    force.gravity(9.8),
    force.drag(0.1),
    jostle,
    collide.plane { bounce = 0.6, friction = 0.3, margin = 0.05, on_hit = scatter },
    collide.mesh {
      mesh = chute.mesh,
      rotation = function() return chute.rotation end,
      margin = 0.1,
      bounce = 0.2,
      friction = function() return params.friction end,
    },
    function(p) p.color = by_speed(p.velocity:length()) end,
    over_life { alpha = { 1, 1, 1, 1, 0 } },
  },
}

fx.on("step", function(dt)
  chute.rotation = quat.euler(0, params.turning * dt, 0) * chute.rotation
  sand.position = chute.rotation * vec3(0.45, 7.5, 0.4)
end)
