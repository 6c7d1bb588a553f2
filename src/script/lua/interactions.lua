-- Forces between particles, for `process`. Each hook uses only what any script can, so copy one and change it.
local host = ...

local error = error
local exp, max, min, sqrt = math.exp, math.max, math.min, math.sqrt
local vec3 = vec3
local allow_queries, arguments = host.allow_queries, host.arguments

local ZERO = vec3(0, 0, 0)
-- Added to a distance before dividing by it. Particles in one place then have no effect on each other.
local TINY = 1e-20
local MOST_SPRINGS = 16

---Steers as birds do: with the neighbours' velocity, toward their middle, and away from those too close.
---@param given? table
function force.flock(given)
  local a = arguments("force.flock", given, {
    radius = { "amount", 1 },
    alignment = { "amount", 2 },
    cohesion = { "number", 1 },
    separation = { "number", 2 },
    speed = { "amount" },
  })
  local radius, alignment, cohesion, separation, speed = a.radius, a.alignment, a.cohesion, a.separation, a.speed
  allow_queries()
  return function(p, dt)
    local reach = radius()
    local count, heading, middle, away = 0, ZERO, ZERO, ZERO
    for q, offset, distance in p:near(reach) do
      local closeness = 1 - distance * (1 / (reach + TINY))
      count, heading, middle = count + 1, heading + q.velocity, middle + offset
      away = away - offset * (closeness * closeness / (distance + TINY))
    end
    local velocity = p.velocity
    if count > 0 then
      velocity = velocity:lerp(heading / count, 1 - exp(-alignment() * dt))
      velocity = velocity + (middle * (cohesion() / count) + away * separation()) * dt
    end
    if speed then velocity = velocity:lerp(velocity:normalize() * speed(), 1 - exp(-4 * dt)) end
    p.velocity = velocity
  end
end

---A push from each particle within `radius`, which fades to nothing there. A negative `strength` pulls.
---@param given? table
function force.repel(given)
  local a = arguments("force.repel", given, {
    radius = { "amount", 1 },
    strength = { "number", 1 },
    emitter = { "emitter" },
  })
  local radius, strength, emitter = a.radius, a.strength, a.emitter
  allow_queries()
  return function(p, dt)
    local reach, away = radius(), ZERO
    for _, offset, distance in emitter and emitter():near(p.position, reach) or p:near(reach) do
      away = away - offset * ((1 - distance * (1 / (reach + TINY))) / (distance + TINY))
    end
    p.velocity = p.velocity + away * (strength() * dt)
  end
end

---Springs to the particles whose ids `to` returns. An id that is nil, false or not alive is passed over.
---@param given table
function force.spring(given)
  local a = arguments("force.spring", given, {
    to = { "callback" },
    length = { "amount", 0 },
    stiffness = { "amount", 100 },
    damping = { "amount", 1 },
    emitter = { "emitter" },
  })
  local to, length, stiffness, damping, emitter = a.to, a.length, a.stiffness, a.damping, a.emitter
  if not to then host.refuse("force.spring's to", "a function of the particle that returns ids", to) end
  allow_queries()
  return function(p, dt)
    local ids, count, total = { to(p) }, 0, ZERO
    if ids[MOST_SPRINGS + 1] ~= nil then error("force.spring's to may return at most 16 ids", 0) end
    for i = 1, MOST_SPRINGS do
      local q = ids[i] and (emitter and emitter() or p):get(ids[i])
      if q then
        local offset = q.position - p.position
        local along = offset:normalize()
        local stretch, parting = offset:length() - length(p, q), (q.velocity - p.velocity):dot(along)
        count, total = count + 1, total + along * (stiffness() * stretch + damping() * parting)
      end
    end
    -- Springs too stiff for the step soften, rather than blow up.
    p.velocity = p.velocity + total * (dt / max(1, count * (stiffness() * dt + 2 * damping()) * dt * 0.55))
  end
end

---How much a neighbour counts, from 1 in the same place to 0 at two spacings.
local function weight(distance, spacing)
  local closeness = max(1 - distance * (0.5 / spacing), 0)
  return closeness * closeness * closeness
end

---The sum of the weights about a point of a square or a cubic lattice.
local FLAT_REST = 1 + 4 * weight(1, 1) + 4 * weight(sqrt(2), 1)
local REST = 1 + 6 * weight(1, 1) + 12 * weight(sqrt(2), 1) + 8 * weight(sqrt(3), 1)

---A liquid, by smoothed particle hydrodynamics. One entry finds each particle's `density`, which is 1 at
---rest, and the next pushes from high pressure to low.
---@param given? table
function force.fluid(given)
  local a = arguments("force.fluid", given, {
    spacing = { "positive", 0.1 },
    stiffness = { "amount", 20 },
    viscosity = { "amount", 0.1 },
    cohesion = { "amount", 0 },
    flat = { "flag", false },
  })
  local spacing, stiffness, viscosity, cohesion, flat = a.spacing, a.stiffness, a.viscosity, a.cohesion, a.flat
  allow_queries()

  local function weigh(p)
    local gap, total = spacing(), 1
    for _, _, distance in p:near(2 * gap) do
      total = total + weight(distance, gap)
    end
    p.density = total / (flat() and FLAT_REST or REST)
  end

  local function pressure(density) return max(density - 1, (density - 1) * cohesion()) / (density * density + TINY) end

  local function push(p, dt)
    local gap, own, velocity, total = spacing(), pressure(p.density), p.velocity, ZERO
    -- The speed of sound. No step lets it cross more than part of a spacing, so nothing blows up.
    local sound = min(stiffness(), 0.6 * gap / dt)
    local friction = min(viscosity() * sound, 0.5 * gap / dt)
    for q, offset, distance in p:near(2 * gap) do
      local along, closeness = offset * (1 / (distance + TINY)), 1 - distance * (0.5 / gap)
      local squeeze = (own + pressure(q.density)) * (sound * sound) - (q.velocity - velocity):dot(along) * friction
      total = total - along * (squeeze * closeness * closeness)
    end
    p.velocity = velocity + total * (1.5 / (gap * (flat() and FLAT_REST or REST)) * dt)
  end

  return { weigh, push }
end
