-- Water in a tank that tips from side to side. Hold a mouse button to tip it toward the pointer.

local params = fx.params {
  tilt = { 0.38, min = 0, max = 1.5, doc = "How far it tips, in radians" },
  period = { 4.2, min = 1.5, max = 12, doc = "Seconds for a swing there and back" },
  viscosity = { 0.06, min = 0, max = 4, doc = "From water to syrup" },
}

local SPACING, SIZE = 0.2, vec3(8, 4.6, 2)
local ACROSS, DEEP, HIGH = 20, 10, 20

fx.scene { background = "#070b16", hz = 120, camera = { position = vec3(2, 2.6, 10), target = vec3(0, -0.2, 0) } }

local tank, angle = fx.object { name = "tank", scale = SIZE, color = "#9cc4ff", alpha = 0.06 }, 0

fx.on("step", function(dt)
  local swing = -math.sin(2 * math.pi * fx.time / params.period) * params.tilt
  local wanted = fx.input.down("mouse_left") and 1.5 - 3 * fx.input.mouse.x or swing
  angle = angle + (wanted - angle) * (1 - math.exp(-4 * dt))
  tank.rotation = quat.euler(0, 0, angle)
end)

local shade = curve { "#0a3fb0", "#1690f0", "#62d8ff", "#f2fdff" }

fx.emitter {
  name = "water",
  bursts = { { count = ACROSS * DEEP * HIGH } },
  attributes = { density = 1, foam = 0 },
  mesh = mesh.cube_sphere(3, 0.5),

  -- It starts as a block at one end.
  init = function(p)
    local i = p.id - 1
    local cell = vec3(i % ACROSS, i // (ACROSS * DEEP), i // ACROSS % DEEP)
    p.position = (cell + vec3(0.5, 0.5, 0.5) + random.in_sphere() * 0.05) * SPACING - SIZE / 2
    p.lifetime = math.huge
  end,

  process = {
    force.gravity(9.8),
    force.fluid { spacing = SPACING, cohesion = 0.05, viscosity = function() return params.viscosity end },
    collide.mesh {
      mesh = tank.mesh,
      scale = SIZE,
      rotation = function() return tank.rotation end,
      -- With one margin for all, a sheet of them would line the glass.
      margin = function(p) return SPACING * (0.3 + p.id * 0.618 % 0.6) end,
      bounce = 0,
    },
    -- Fast, thin water whitens, and clears again.
    function(p, dt)
      local speed = p.velocity:length()
      p.foam = math.max(p.foam * math.exp(-1.5 * dt), (0.9 - p.density) * speed * 0.5)
      p.color = shade(speed / 10 + p.foam)
      p.size = SPACING * math.clamp(p.density * 3 - 1.1, 0.4, 1.7)
    end,
  },
}
