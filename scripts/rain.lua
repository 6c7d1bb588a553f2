-- Rain under a street lamp. Each drop ends where it hits, and leaves a splash and a ripple there.

local params = fx.params {
  drops = { 4500, min = 0, max = 30000, doc = "Drops a second" },
  wind = { 2, min = -8, max = 8, doc = "From left to right" },
  splash = { 0.16, min = 0, max = 0.5, doc = "The share of a drop's speed that its splash keeps" },
  lamp = { "#ffc070", doc = "The colour of the light" },
}

fx.scene { background = "#070b14", prewarm = 2, camera = { position = vec3(0, 3.2, 11), target = vec3(0, 2.4, 0) } }

local LAMP, BALL, NIGHT = vec3(0.6, 5.6, 0), vec3(1, 1, 0.5), rgb("#4a6fa8") * 0.4

fx.object { name = "post", mesh = mesh.cylinder(), position = vec3(-1.4, 2.95, 0), scale = vec3(0.12, 5.9, 0.12), color = "#2a2f3a" }
fx.object { name = "arm", position = vec3(-0.4, 5.88, 0), scale = vec3(2.1, 0.07, 0.07), color = "#2a2f3a" }
fx.object { name = "shade", mesh = mesh.cone(), position = LAMP + vec3(0, 0.2, 0), scale = vec3(0.8, 0.3, 0.8), color = "#2a2f3a" }
fx.object { name = "ball", mesh = mesh.cube_sphere(16), position = BALL, color = "#39404f" }

local glows = fx.emitter { name = "glows", align = "rotation", blend = "add", init = { lifetime = math.huge } }
glows:emit(1, { position = LAMP, size = 0.9, color = params.lamp * 30 })
glows:emit(1, { position = LAMP, size = 7, color = params.lamp * 0.12 })
glows:emit(1, { position = LAMP * vec3(1, 0, 1), rotation = quat.look(vec3(0, 1, 0)), size = 14, color = params.lamp * 0.16 })

-- Water is bright inside the lamp's cone and dim outside it.
local function light(p)
  local ray = p.position - LAMP
  local beam = math.clamp((-ray:normalize().y - 0.72) * 5, 0, 1)
  p.color = NIGHT + params.lamp * (beam * beam * 22 / (5 + ray:dot(ray)))
end

local droplets = fx.emitter {
  name = "droplets",
  blend = "add",
  init = { lifetime = { 0.2, 0.45 }, size = 0.05, shape.sphere { radius = 0, speed = 1.2 }, light },
  target = { alpha = 0 },
  process = force.gravity(9.8),
}

local function flat_ring(sides)
  local vertices, triangles = {}, {}
  for i = 0, sides - 1 do
    local out, after = vec3(math.cos(i * 2 * math.pi / sides), 0, math.sin(i * 2 * math.pi / sides)), (i + 1) % sides
    vertices[2 * i + 1], vertices[2 * i + 2] = out * 0.45, out * 0.5
    triangles[2 * i + 1] = { 2 * i + 1, 2 * after + 1, 2 * i + 2 }
    triangles[2 * i + 2] = { 2 * i + 2, 2 * after + 1, 2 * after + 2 }
  end
  return mesh.new { vertices = vertices, triangles = triangles }
end

local ripples = fx.emitter {
  name = "ripples",
  mesh = flat_ring(20),
  lit = false,
  blend = "add",
  ease = "quad_out",
  init = { lifetime = { 0.5, 0.9 }, size = 0.03, alpha = 0.8, light },
  target = { size = { 0.4, 0.8 }, alpha = 0 },
}

local function splash(p, normal, speed)
  droplets:emit(4, { position = p.position, velocity = normal * (speed * params.splash) })
  if p.position.y < 0.01 and math.random() < 0.4 then ripples:emit(1, { position = p.position }) end
  p:kill()
end

fx.emitter {
  name = "rain",
  rate = params.drops,
  position = vec3(0, 9, -3),
  sprite = "spark",
  align = "velocity",
  blend = "add",
  init = {
    lifetime = 2,
    scale = vec3(0.035, 0.6, 1),
    alpha = { 0.3, 1 },
    shape.box { size = vec3(26, 0, 18) },
    function(p) p.velocity = vec3(params.wind, random.between(-15, -11), 0) end,
  },
  process = { collide.sphere { position = BALL, on_hit = splash }, collide.plane { on_hit = splash }, light },
}
