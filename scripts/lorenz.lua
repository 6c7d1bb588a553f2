-- Lorenz's model of convection. Paths that start side by side soon part, yet all of them end on the
-- same two wings. Drag `rho` below 24 and the chaos dies away.

local params = fx.params {
  rho = { 28, min = 0, max = 60, doc = "How strongly the fluid is heated" },
  sigma = { 10, min = 1, max = 20, doc = "Its viscosity against its conduction of heat" },
  beta = { 8 / 3, min = 0.5, max = 5, doc = "The proportions of the rolls" },
  speed = { 0.25, min = 0, max = 1, doc = "The model's time for each second of ours" },
  paths = { 1500, min = 10, max = 20000, step = 1, doc = "How many" },
}

fx.scene { background = "#03040b", prewarm = 14, camera = { position = vec3(0, 0, 12), target = vec3(0, 0, 0) } }

local function slope(v)
  return vec3(params.sigma * (v.y - v.x), v.x * (params.rho - v.z) - v.y, v.x * v.y - params.beta * v.z)
end

local tint = curve { { 20, "#ffd060" }, { 60, "#ff5a3c" }, { 110, "#c03cff" }, { 180, "#30b0ff" } }

fx.emitter {
  name = "paths",
  rate = params.paths / 30,
  -- Particles live in the model's own coordinates, and the emitter stands those upright.
  space = "local",
  position = vec3(0, -4.8, 0),
  rotation = quat.euler(-math.pi / 2, -0.75, 0),
  scale = 0.19,
  blend = "add",
  trail = { seconds = 1.2, width = 0.1 },
  init = { lifetime = 30, size = 0.4, position = vec3(0, 0, 22), shape.box { size = vec3(24, 24, 10) } },

  process = {
    -- A fourth-order Runge-Kutta step. Euler's would spiral outward, the more so at a low `hz`.
    function(p, dt)
      local h, v = params.speed * dt, p.position
      local a = slope(v)
      local b = slope(v + a * (h / 2))
      local c = slope(v + b * (h / 2))
      local d = slope(v + c * h)
      p.position = v + (a + (b + c) * 2 + d) * (h / 6)
      p.color = tint(a:length()) * 2
    end,
    over_life { alpha = curve { { 0.06, 0 }, { 0.12, 0.8 }, { 0.95, 0.8 }, { 1, 0 } } },
  },
}
