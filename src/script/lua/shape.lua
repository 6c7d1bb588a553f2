-- Shapes, for `init`. Each moves a particle to a point drawn evenly from the shape, sets its
-- `direction`, and sends it that way at `speed`.
local host = ...

local cos, sin, sqrt, min, draw = math.cos, math.sin, math.sqrt, math.min, math.random
local on_sphere, vec3 = random.on_sphere, vec3
local arguments, unit, load_image = host.arguments, host.unit, fx.image
local clone, error, type, typeof = table.clone, error, type, typeof

local PI, UP, FRONT = math.pi, vec3(0, 1, 0), vec3(0, 0, 1)
local SPEED, AXIS = { "range" }, { "direction" }

---A number, or a pair to draw from for each particle.
---@alias Speed Live<number | number[]>

local function launch(p, offset, direction, speed)
  if offset then p.position = p.position + offset end
  p.direction = direction
  if speed then p.velocity = p.velocity + direction * speed() end
end

local function facing(p, axis)
  if axis then return axis() end
  return unit(p.direction)
end

-- A random unit vector at right angles to the unit vector `axis`. The two vectors that span that
-- plane are found as in Duff and others, "Building an Orthonormal Basis, Revisited" (2017).
local function across(axis)
  local x, y, z = axis.x, axis.y, axis.z
  local side = z < 0 and -1 or 1
  local k = -1 / (side + z)
  local first = vec3(1 + side * x * x * k, side * x * y * k, -side * x)
  local second = vec3(x * y * k, side + y * y * k, -y)
  local turn = 2 * PI * draw()
  return first * cos(turn) + second * sin(turn)
end

shape = {}

---A ball, or with `surface` its skin. Particles leave outward.
---@param given? { radius?: Live<number>, surface?: Live<boolean>, speed?: Speed }
function shape.sphere(given)
  local a = arguments("shape.sphere", given, { radius = { "amount", 1 }, surface = { "flag" }, speed = SPEED })
  local radius, surface, speed = a.radius, a.surface, a.speed
  return function(p)
    local direction = on_sphere()
    -- Volume grows as the cube of the distance from the centre.
    local reach = surface and surface() and 1 or draw() ^ (1 / 3)
    launch(p, direction * (reach * radius()), direction, speed)
  end
end

---A box, turned by the particle's `rotation`. Particles leave along its +y.
---@param given? { size?: Live<number | vec3>, speed?: Speed }
function shape.box(given)
  local a = arguments("shape.box", given, { size = { "size", 1 }, speed = SPEED })
  local size, speed = a.size, a.speed
  return function(p)
    local point = vec3(draw() - 0.5, draw() - 0.5, draw() - 0.5) * size()
    launch(p, p.rotation * point, p.rotation * UP, speed)
  end
end

---A filled circle that faces `axis`. Particles leave outward, in its plane.
---@param given? { radius?: Live<number>, axis?: Live<vec3>, speed?: Speed }
function shape.disc(given)
  local a = arguments("shape.disc", given, { radius = { "amount", 1 }, axis = AXIS, speed = SPEED })
  local radius, axis, speed = a.radius, a.axis, a.speed
  return function(p)
    local outward = across(facing(p, axis))
    -- Area grows as the square of the distance from the centre.
    launch(p, outward * (sqrt(draw()) * radius()), outward, speed)
  end
end

---The rim of a circle that faces `axis`. Particles leave outward, in its plane.
---@param given? { radius?: Live<number>, axis?: Live<vec3>, speed?: Speed }
function shape.ring(given)
  local a = arguments("shape.ring", given, { radius = { "amount", 1 }, axis = AXIS, speed = SPEED })
  local radius, axis, speed = a.radius, a.axis, a.speed
  return function(p)
    local outward = across(facing(p, axis))
    launch(p, outward * radius(), outward, speed)
  end
end

---A spray that leans up to `angle` radians from `axis`, out of a nozzle of `radius`.
---@param given? { angle?: Live<number>, radius?: Live<number>, axis?: Live<vec3>, speed?: Speed }
function shape.cone(given)
  local a = arguments("shape.cone", given, {
    angle = { "amount", 0.5 },
    radius = { "amount" },
    axis = AXIS,
    speed = SPEED,
  })
  local angle, radius, axis, speed = a.angle, a.radius, a.axis, a.speed
  return function(p)
    local forward = facing(p, axis)
    -- Equal slices of a sphere have equal areas, so the drop from its pole is what is drawn evenly.
    local drop = draw() * (1 - cos(min(angle(), PI)))
    local direction = forward * (1 - drop) + across(forward) * sqrt(drop * (2 - drop))
    launch(p, radius and across(forward) * (sqrt(draw()) * radius()), direction, speed)
  end
end

---A straight line, turned by the particle's `rotation`. Particles leave along that rotation's +y.
---@param given? { from?: Live<vec3>, to?: Live<vec3>, speed?: Speed }
function shape.line(given)
  local a = arguments("shape.line", given, {
    from = { "vector", vec3(-0.5, 0, 0) },
    to = { "vector", vec3(0.5, 0, 0) },
    speed = SPEED,
  })
  local from, to, speed = a.from, a.to, a.speed
  return function(p)
    launch(p, p.rotation * from():lerp(to(), draw()), p.rotation * UP, speed)
  end
end

---The surface of a mesh, turned by the particle's `rotation`. Particles leave along its normals.
---@param given { mesh: Live<Mesh>, scale?: Live<number>, color?: Live<boolean>, speed?: Speed }
function shape.mesh(given)
  local a = arguments("shape.mesh", given, {
    mesh = { "mesh", required = true },
    scale = { "amount", 1 },
    color = { "flag" },
    speed = SPEED,
  })
  local surface, scale, color, speed = a.mesh, a.scale, a.color, a.speed
  if given.color == true and typeof(given.mesh) == "mesh" then host.expect_colors(given.mesh) end
  return function(p)
    local point, normal
    if color and color() then
      point, normal, p.color = surface():sample_color()
    else
      point, normal = surface():sample()
    end
    launch(p, p.rotation * (point * scale()), p.rotation * normal, speed)
  end
end

---A picture `size` units high, turned by the particle's `rotation`. Particles are as dense as it is
---opaque, take its colours, and leave along its +z.
---@param given { image: Live<Image> | string, size?: Live<number>, color?: Live<boolean>, speed?: Speed }
function shape.image(given)
  if type(given) == "table" and type(given.image) == "string" then
    given = clone(given)
    given.image = load_image(given.image)
  end
  local a = arguments("shape.image", given, {
    image = { "image", required = true },
    size = { "amount", 1 },
    color = { "flag", true },
    speed = SPEED,
  })
  if typeof(given.image) == "image" and given.image.coverage == 0 then
    error("shape.image's image is wholly clear, so there is nowhere to put a particle", 0)
  end
  local picture, size, color, speed = a.image, a.size, a.color, a.speed
  return function(p)
    local point, beneath = picture():sample()
    if color() then p.color = beneath end
    launch(p, p.rotation * (point * size()), p.rotation * FRONT, speed)
  end
end
