-- A banner in the wind. Each particle is one patch of it, tied by springs to the eight around it,
-- and to four further off that resist folding. Their ids follow from its own.

local params = fx.params {
  wind = { 7, min = 0, max = 16, doc = "Its speed" },
  gusts = { 1, min = 0, max = 6, doc = "How much that varies" },
  pinned = { true, doc = "Holds its edge to the pole" },
}

local COLUMNS, ROWS, GAP = 60, 36, 0.13

fx.scene { background = "#0d1424", hz = 360, camera = { position = vec3(1.5, -0.6, 8), target = vec3(0, -0.1, 0) } }

fx.object { mesh = mesh.cylinder(), position = vec3(-3.85, -3.3, 0), scale = vec3(0.14, 12, 0.14), color = "#9aa3b8" }
fx.object { mesh = mesh.sphere(), position = vec3(-3.85, 2.8, 0), scale = 0.34, color = "#ffcf6b" }

local function cell(p) return (p.id - 1) % COLUMNS, (p.id - 1) // COLUMNS end

local function home(p)
  local column, row = cell(p)
  return vec3(column * GAP - 3.75, 2.5 - row * GAP, 0)
end

-- The id of the patch that far across and down, or false past the edge.
local function beside(p, across, down)
  local column = cell(p) + across
  return column >= 0 and column < COLUMNS and p.id + across + down * COLUMNS
end

-- The way that the cloth runs, from the patch on one side to that on the other.
local function run(p, across, down)
  local ahead, behind = p:get(beside(p, across, down) or 0) or p, p:get(beside(p, -across, -down) or 0) or p
  return ahead.position - behind.position
end

local dye = curve { "#fff3c4", "#ffd166", "#ff6b4a", "#e8246a", "#8a2bc0", "#2f5bdc" }

-- Each pixel finds its place on the flat banner, so the print is far finer than the patches.
local function printed(p, f)
  local within = quat.euler(0, 0, p.angle) * (f.uv - vec3(0.5, 0.5, 0)) * p.size
  local at = home(p) + within - vec3(-0.4, 0.22, 0)
  local far, ray = at:length(), math.abs(math.atan2(at.x, at.y) * 9 / math.pi % 2 - 1)
  local star = math.smoothstep(0.02, -0.02, far - 1 / (1.05 - 0.55 * ray))
  return f.color * dye(0.3 + far / 6.5 + 0.08 * math.smoothstep(0.48, 0.52, ray)):lerp(dye(far / 7), star)
end

fx.emitter {
  name = "banner",
  bursts = { { count = COLUMNS * ROWS } },
  mesh = mesh.polygon(4),
  pixel = printed,

  init = function(p)
    p.position, p.lifetime, p.size, p.angle = home(p), math.huge, GAP * 1.75, math.pi / 4
  end,

  process = {
    force.gravity(2),
    force.spring {
      to = function(p)
        return beside(p, -1, 0), beside(p, 1, 0), beside(p, 0, -1), beside(p, 0, 1),
          beside(p, -1, -1), beside(p, 1, -1), beside(p, -1, 1), beside(p, 1, 1),
          beside(p, -3, 0), beside(p, 3, 0), beside(p, 0, -3), beside(p, 0, 3)
      end,
      length = function(p, q) return home(p):distance(home(q)) end,
      stiffness = 18000,
      damping = 10,
    },
    -- Air presses on the cloth's face, and brushes along it.
    function(p, dt)
      local up = run(p, 0, -1)
      local normal = run(p, 1, 0):cross(up):normalize()
      local gust = noise.curl(p.position * 0.15 - vec3(fx.time, 0, 0)) * params.gusts
      local air = vec3(params.wind, 0, 0) + gust - p.velocity
      local caught = 1 - math.exp(-1.5 * air:length() * dt)
      p.velocity = p.velocity + normal * (air:dot(normal) * caught) + air * (0.6 * dt)
      p.rotation = quat.look(normal, up)
      if params.pinned and cell(p) == 0 then p.position, p.velocity = home(p), vec3(0, 0, 0) end
    end,
  },
}
