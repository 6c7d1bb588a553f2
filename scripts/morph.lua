-- A cloud of points that flows from one mesh to another and back. Each journey is a leg: `target`
-- picks a point on the next mesh, and `complete` starts the leg after.

local params = fx.params {
  points = { 150000, min = 1000, max = 1000000, step = 1000, doc = "How many" },
  seconds = { 5, min = 1, max = 10, doc = "For each change" },
  scatter = { 0.35, min = 0, max = 2, doc = "How far points stray on the way" },
  gap = { 10, min = 0, max = 12, doc = "Between the two shapes; at 0 they share a place" },
  first = { "knot", choices = { "knot", "urchin", "torus", "cube" }, doc = "One shape" },
  second = { "urchin", choices = { "knot", "urchin", "torus", "cube" }, doc = "The other" },
}

fx.scene {
  background = "#04050d",
  reload = "restart",
  camera = { position = vec3(0, 1, 15.5), target = vec3(0, 0, 0) },
}

-- A tube round a trefoil.
local function knot(rings, sides)
  local function spine(t)
    return vec3(math.sin(t) + 2 * math.sin(2 * t), math.cos(t) - 2 * math.cos(2 * t), -math.sin(3 * t)) / 6
  end
  local function index(ring, side) return ring % rings * sides + side % sides + 1 end
  local vertices, triangles = {}, {}
  for ring = 0, rings - 1 do
    local t = ring * 2 * math.pi / rings
    local frame = quat.look(spine(t + 0.01) - spine(t), vec3(0, 0, 1))
    for side = 0, sides - 1 do
      vertices[index(ring, side)] = spine(t) + frame * quat.euler(0, 0, side * 2 * math.pi / sides) * vec3(0.075, 0, 0)
      table.insert(triangles, { index(ring, side), index(ring, side + 1), index(ring + 1, side) })
      table.insert(triangles, { index(ring, side + 1), index(ring + 1, side + 1), index(ring + 1, side) })
    end
  end
  return mesh.new { vertices = vertices, triangles = triangles }
end

local function spines(d) return 0.33 + 0.25 * (math.cos(7 * d.x) * math.cos(7 * d.y) * math.cos(7 * d.z)) ^ 2 end

local meshes = { knot = knot(120, 16), urchin = mesh.cube_sphere(40, spines), torus = mesh.torus(), cube = mesh.cube() }
local first, second = meshes[params.first], meshes[params.second]

-- A place on a mesh, and a colour that shows which way the surface faces there.
local function on(surface, side, hue)
  local point, normal = surface:sample()
  local light = math.max(normal:dot(vec3(-0.4, 0.7, 0.6)), 0)
  return {
    position = point * 7.5 + vec3(side * params.gap / 2, 0, 0),
    color = hsv(hue - side * 0.18 * light, 0.85 - 0.2 * light, 0.55 + 0.6 * light),
  }
end

local cloud = fx.emitter {
  name = "cloud",
  bursts = { { time = 0, count = params.points } },
  space = "local",
  blend = "add",
  init = { lifetime = params.seconds, size = 0.075, function() return on(first, -1, 0.92) end },

  target = function(p)
    if p.leg % 2 == 1 then return on(second, 1, 0.66) end
    return on(first, -1, 0.92)
  end,

  -- The change sweeps from top to bottom, so each point sets out at its own time.
  process = function(p)
    local t = math.clamp((p.progress - 0.38 + p.from.position.y * 0.075) / 0.25, 0, 1)
    local eased = ease.cubic_in_out(t)
    local place = p.from.position:lerp(p.to.position, eased)
    p.position = place + noise.curl(place * 0.2) * (params.scatter * 4 * eased * (1 - eased))
    p.color = p.from.color:lerp(p.to.color, eased)
  end,

  complete = function(p) p:restart() end,
}

fx.on("step", function() cloud.rotation = quat.euler(0, 0.2 * math.sin(fx.time * 0.4), 0) end)
