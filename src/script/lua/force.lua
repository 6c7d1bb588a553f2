-- Forces, for `process`. By the time they run, the step has moved the particle at its old velocity.
local host = ...

local cos, exp, max, sin = math.cos, math.exp, math.max, math.sin
local curl, fx, vec3 = noise.curl, fx, vec3
local argument, arguments = host.argument, host.arguments

local ORIGIN = vec3(0, 0, 0)

force = {}

---A steady pull. A number pulls down; a `vec3` pulls its own way.
---@param g? Live<number | vec3> units a second, each second; 9.8 if left out
function force.gravity(g)
  local pull = argument("force.gravity's g", "pull", g == nil and 9.8 or g)
  return function(p, dt)
    local gain = pull() * dt
    p.velocity = p.velocity + gain
    -- The ground gained within the step, which keeps the path on its parabola at any `hz`.
    p.position = p.position + gain * (dt / 2)
  end
end

---Air resistance: speed falls as `exp(-k t)`, so a particle coasts `speed / k` in all.
---@param k Live<number>
function force.drag(k)
  local rate = argument("force.drag's k", "amount", k)
  return function(p, dt)
    local x = rate() * dt
    local kept = exp(-x)
    -- The share of this step's move that the drag prevented. Near 0 only the series is accurate.
    local lost = x < 0.01 and x / 2 - x * x / 6 or 1 - (1 - kept) / x
    p.position = p.position - p.velocity * (lost * dt)
    p.velocity = p.velocity * kept
  end
end

---A pull toward a point, or a push if `strength` is negative. With a `radius`, it fades to nothing there.
---@param given? { position?: Live<vec3>, strength?: Live<number>, radius?: Live<number> }
function force.attract(given)
  local a = arguments("force.attract", given, {
    position = { "vector", ORIGIN },
    strength = { "number", 1 },
    radius = { "amount" },
  })
  local position, strength, radius = a.position, a.strength, a.radius
  return function(p, dt)
    local toward = position() - p.position
    local gain = strength() * dt
    if radius then gain = gain * max(1 - toward:length() / max(radius(), 1e-9), 0) end
    p.velocity = p.velocity + toward:normalize() * gain
  end
end

---A push around the line through `position` along `axis`: anticlockwise, seen from the axis's tip.
---@param given? { position?: Live<vec3>, axis?: Live<vec3>, strength?: Live<number> }
function force.vortex(given)
  local a = arguments("force.vortex", given, {
    position = { "vector", ORIGIN },
    axis = { "direction", vec3(0, 1, 0) },
    strength = { "number", 1 },
  })
  local position, axis, strength = a.position, a.axis, a.strength
  return function(p, dt)
    local around = axis():cross(p.position - position()):normalize()
    p.velocity = p.velocity + around * (strength() * dt)
  end
end

---Gusts of curl noise, about `1 / frequency` units wide, that change `speed` times a second.
---@param given? { strength?: Live<number>, frequency?: Live<number>, speed?: Live<number> }
function force.turbulence(given)
  local a = arguments("force.turbulence", given, {
    strength = { "number", 1 },
    frequency = { "number", 1 },
    speed = { "number", 1 },
  })
  local strength, frequency, speed = a.strength, a.frequency, a.speed
  return function(p, dt)
    -- The noise slides round a wide circle: along a line, it would outgrow f32 in a long run.
    local turn = fx.time * speed() / 64
    local drift = vec3(sin(turn), 0, cos(turn) - 1) * 64
    p.velocity = p.velocity + curl(p.position * frequency() + drift) * (strength() * dt)
  end
end
