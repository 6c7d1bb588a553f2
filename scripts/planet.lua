-- A cube blown up into a sphere, with continents raised from noise and winds that flow above them.

local params = fx.params {
  resolution = { 10, min = 2, max = 256, step = 1, doc = "Vertices along each edge of the cube" },
  wireframe = { false, doc = "Show the triangles" },
  terrain = { 0.045, min = 0, max = 0.2, doc = "The height of the mountains, as a share of the radius" },
  winds = { 1500, min = 0, max = 10000, step = 1, doc = "How many currents are in the air" },
}

local RADIUS = 4.5

fx.scene { background = "#03040a", prewarm = 4, camera = { position = vec3(0, 3, 14.5), target = vec3(0, 0, 0) } }

-- Each layer of noise is twice as fine as the last, and half as high.
local function ground(direction)
  local height = 0
  for layer = 0, 4 do
    height = height + noise.simplex(direction * 1.2 * 2 ^ layer + vec3(7, 3, 1)) / 2 ^ layer
  end
  return 1 + params.terrain * height
end

local planet = fx.object {
  name = "planet",
  mesh = mesh.cube_sphere(params.resolution, params.terrain ~= 0 and ground or 1),
  scale = RADIUS,
  color = "#5f9a52",
  wireframe = params.wireframe,
}

fx.object {
  name = "ocean",
  mesh = mesh.cube_sphere(32),
  scale = RADIUS,
  color = "#0f4690",
  visible = params.terrain ~= 0 and not params.wireframe,
}

fx.on("step", function()
  planet.rotation = quat.axis_angle(vec3(0.2, 1, 0), fx.time * 0.1 % (2 * math.pi))
end)

fx.emitter {
  name = "currents",
  rate = params.winds / 5,
  blend = "add",
  trail = { seconds = 1.2, width = 0.025 },
  init = { lifetime = 5, size = 0.07, color = "#d8f0ff", shape.sphere { radius = 0 } },
  process = {
    flow.sphere {
      radius = RADIUS * (1.02 + 1.4 * math.abs(params.terrain)),
      birth_duration = 0.01,
      frequency = 0.35,
      speed = 0.8,
      time_scale = 0.25,
    },
    over_life { alpha = curve { { 0.25, 0 }, { 0.4, 0.7 }, { 0.8, 0.7 }, { 1, 0 } } },
  },
}

fx.emitter {
  name = "atmosphere",
  bursts = { { time = 0, count = 1 } },
  blend = "add",
  init = { lifetime = math.huge, size = RADIUS * 3.5, color = rgb("#3d8bff") * 4 },
  process = function(p) p.alpha = params.wireframe and 0.03 or 1 end,
}

fx.emitter {
  name = "stars",
  bursts = { { time = 0, count = 6000 } },
  blend = "add",
  init = {
    lifetime = math.huge,
    size = { 0.1, 0.4 },
    color = { "#9db8ff", "#ffe6c0" },
    shape.sphere { radius = 60, surface = true },
  },
}
