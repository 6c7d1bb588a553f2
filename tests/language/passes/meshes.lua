-- Meshes, and the objects that show them.
-- hz: 60
local check = require("lib.check")

local object = fx.object { name = "ball", mesh = mesh.sphere(), position = vec3(1, 2, 3), scale = 2, color = "#f00" }
local plain = fx.object {}

check.run(function()
  for _, name in ipairs { "cube", "sphere", "cone", "cylinder", "torus", "octahedron" } do
    local m, low, high, volume = mesh[name](), 0, 0, 0
    for i = 1, m.vertex_count do
      low, high = math.min(low, m:vertex(i).x), math.max(high, m:vertex(i).x)
      check.near(m:normal(i):length(), 1)
    end
    for i = 1, m.triangle_count do
      local a, b, c = m:triangle(i)
      volume = volume + m:vertex(a):dot(m:vertex(b):cross(m:vertex(c))) / 6
    end
    check.near(high - low, 1, 0.01)
    local exact = { cube = 1, sphere = math.pi / 6, cone = math.pi / 12, cylinder = math.pi / 4, octahedron = 1 / 6 }
    assert(volume > 0)
    check.near(volume / (exact[name] or volume), 1, 0.1)
  end
  check.near(mesh.polygon(5):normal(1), vec3(0, 0, 1))

  local ball = mesh.cube_sphere(4, function(direction) return 2 + direction.y end)
  for i = 1, ball.vertex_count do
    check.near(ball:vertex(i):length(), 2 + ball:vertex(i):normalize().y)
  end
  check.near(mesh.cube_sphere(3):vertex(1):length(), 1)
  check.near(mesh.cube_sphere(3, 5):vertex(1):length(), 5)

  -- The second triangle has three times the area of the first.
  local pair = mesh.new {
    vertices = { vec3(0, 0, 0), vec3(0, 1, 0), vec3(-1, 0, 0), vec3(3, 0, 0) },
    triangles = { { 1, 2, 3 }, { 1, 4, 2 } },
  }
  check.equal(vec3(pair:triangle(2)), vec3(1, 4, 2))
  check.equal(pair.vertex_count * 10 + pair.triangle_count, 42)
  local right = 0
  for _ = 1, 2000 do
    local point, normal = pair:sample()
    check.near(normal, vec3(0, 0, 1))
    right = right + (point.x > 0 and 1 or 0)
  end
  check.share(right, 2000, 3 / 4)

  check.equal(object.name .. plain.name, "ballobject2")
  check.equal(object.mesh, mesh.sphere())
  check.equal(object.scale, vec3(2, 2, 2))
  check.near(object.color, vec3(1, 0, 0))
  check.equal(plain.visible and not plain.wireframe and plain.alpha, 1)
  for name, value in pairs {
    mesh = pair, position = vec3(4, 5, 6), rotation = quat.euler(1, 0, 0), scale = vec3(1, 2, 3),
    color = vec3(2, 2, 2), alpha = 0.5, visible = false, wireframe = true,
  } do
    object[name] = value
    check.equal(object[name], value)
  end
end)
