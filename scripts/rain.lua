-- Rain under a street lamp. Each drop ends where it hits, and leaves a splash and a ripple there.

local params = fx.params {
  drops = { 7000, min = 0, max = 30000, doc = "Drops a second" },
  wind = { 2, min = -8, max = 8, doc = "From left to right" },
  splash = { 0.16, min = 0, max = 0.5, doc = "The share of a drop's speed that its splash keeps" },
  lamp = { "#ffc070", doc = "The colour of the light" },
}

fx.scene { background = "#070b14", prewarm = 2, camera = { position = vec3(0, 3, 10), target = vec3(0, 2.6, 0) } }
fx.scene { sun = { direction = vec3(-1, 0.5, 0.6), color = "#405880" }, ambient = "#405070" }

local LAMP, UMBRELLA, NIGHT = vec3(0.6, 5.6, 0), vec3(1, 2.1, 0.5), rgb("#4a6fa8") * 0.7

local function prop(name, form, position, scale)
  fx.object { name = name, mesh = form, position = position, scale = scale, color = "#2c323f" }
end
prop("post", mesh.cylinder(), vec3(-1.4, 2.95, 0), vec3(0.12, 5.9, 0.12))
prop("arm", mesh.cube(), vec3(-0.4, 5.88, 0), vec3(2.1, 0.07, 0.07))
prop("shade", mesh.cone(), LAMP + vec3(0, 0.2, 0), vec3(0.8, 0.3, 0.8))
prop("coat", mesh.cone(), UMBRELLA - vec3(0.25, 1.15, 0), vec3(0.85, 1.9, 0.85))
prop("head", mesh.sphere(), UMBRELLA - vec3(0.25, 0.35, 0), 0.42)
prop("handle", mesh.cylinder(), UMBRELLA - vec3(0, 0.5, 0), vec3(0.03, 1.1, 0.03))

local dome = mesh.cube_sphere(15, function(direction) return direction.y < -0.01 and 0.01 or 1 end)
fx.object { name = "umbrella", mesh = dome, position = UMBRELLA, color = "#0f8f96" }

local glows = fx.emitter {
  name = "glows",
  attributes = { power = 1 },
  light = { radius = 3.6 },
  align = "rotation",
  blend = "add",
  init = { lifetime = math.huge },
  process = function(p) p.color = params.lamp * p.power end,
}
glows:emit(1, { position = LAMP, size = 0.7, power = 30 })
glows:emit(1, { position = LAMP, size = 7, power = 0.12 })
glows:emit(1, {
  position = LAMP * vec3(1, 0, 1),
  rotation = quat.look(vec3(0, 1, 0)),
  size = 14,
  power = 0.16,
})

-- The beam is a cone that fades toward its outline, where the line of sight crosses least of the wet air.
fx.object {
  name = "beam", mesh = mesh.cone(), position = LAMP - vec3(0, 2.7, 0), scale = vec3(9, 5.8, 9),
  lit = false, blend = "add",
  pixel = function(_, f)
    local thick = (f.normal * vec3(1, 0, 1)):normalize():dot(f.view) ^ 2
    return params.lamp * 0.25, thick * math.smoothstep(0, 2, f.position.y) / (1 + f.position:distance(LAMP) ^ 2)
  end,
}

-- Water is bright inside the lamp's cone and dim outside it.
local function light(p)
  local ray = p.position - LAMP
  local beam = math.clamp((-ray:normalize().y - 0.68) * 5, 0, 1)
  p.color = NIGHT + params.lamp * (beam * beam * 45 / (5 + ray:dot(ray)))
end

local droplets = fx.emitter {
  name = "droplets",
  blend = "add",
  init = { lifetime = { 0.2, 0.45 }, size = 0.06, shape.sphere { radius = 0, speed = 1.2 }, light },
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
  if p.position.y < 0.01 and math.random() < 0.2 then ripples:emit(1, { position = p.position }) end
  p:kill()
end

fx.emitter {
  name = "rain",
  rate = params.drops,
  position = vec3(-1, 8, -0.5),
  sprite = "spark",
  align = "velocity",
  blend = "add",
  init = {
    lifetime = 2,
    scale = vec3(0.035, 0.6, 1),
    alpha = { 0.3, 1 },
    shape.box { size = vec3(20, 0, 13) },
    function(p) p.velocity = vec3(params.wind, random.between(-15, -11), 0) end,
  },
  process = { collide.sphere { position = UMBRELLA, on_hit = splash }, collide.plane { on_hit = splash }, light },
}
