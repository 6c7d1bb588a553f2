-- Colliders, for `process`, after the forces. Each is solid, and tests the whole path from
-- `p.previous`, so no particle is too fast for it. One that begins inside is put on the surface.
local host = ...

local abs, max, min, sqrt = math.abs, math.max, math.min, math.sqrt
local vec3 = vec3
local arguments, keep_previous, unit = host.arguments, host.keep_previous, host.unit

local ORIGIN = vec3(0, 0, 0)
-- Added to each side of a box, so that even one with no thickness has a top and a bottom.
local SKIN = 1e-4
-- Rounding can leave a resting particle this far above its surface.
local TOUCH = 1e-5

---@class Collider
---@field position? Live<vec3>
---@field bounce? Live<number> the share of the speed into the surface that comes back out; 0.5
---@field friction? Live<number> sliding slows by this times the force that presses on the surface; 0
---@field on_hit? fun(p: Particle, normal: vec3, speed: number) runs at each impact, with `p` at the contact

-- Finishes the step of a particle whose path met a surface at `contact`.
local function respond(p, dt, contact, normal, a)
  local depth, closing = (contact - p.position):dot(normal), -p.velocity:dot(normal)
  if depth < (closing > 0 and -TOUCH or 0) then return end

  local moved = (p.previous - p.position):dot(normal)
  -- The forces show as a gap between the final speed and the step's average. Taking back what they
  -- added beyond the surface gives the speed at impact, and the time since, whatever `hz` is.
  local pull = dt > 1e-5 and max(2 * (closing - moved / dt) / dt, 0) or 0
  local beyond = max(min(depth, moved), 0)
  local speed = closing > 0 and sqrt(max(closing * closing - 2 * pull * beyond, 0)) or 0
  local since = closing > 0 and min(2 * beyond / (speed + closing), dt) or 0

  -- A hop too short for the steps to show would be a jitter, so it ends the bouncing.
  local least = pull * dt + 1e-4
  local rebound = speed * a.bounce()
  local impulse = speed + rebound
  if rebound < least then
    rebound, impulse = max(-closing, 0), max(closing, 0)
  end

  local glide, slide = p.velocity + normal * closing, p.position + normal * depth - contact
  if a.friction then
    local kept = max(1 - a.friction() * impulse / max(glide:length(), 1e-9), 0)
    glide, slide = glide * kept, slide * kept
  end

  p.position, p.velocity = contact, glide + normal * rebound
  if a.on_hit and speed > least then
    a.on_hit(p, normal, speed)
    if p.killed then return end
  end

  local slowed = min(max(p.velocity:dot(normal), 0), pull * since)
  p.position = p.position + slide + (p.velocity - glide - normal * (slowed / 2)) * since
  p.velocity = p.velocity - normal * slowed
end

local function collider_arguments(owner, given, declared)
  keep_previous()
  declared.position, declared.on_hit = { "vector", ORIGIN }, { "callback" }
  declared.bounce, declared.friction = { "amount", 0.5 }, { "amount" }
  return arguments(owner, given, declared)
end

collide = {}

---Everything behind the plane through `position` that faces `normal`: by default, the ground.
---@param given? Collider | { normal?: Live<vec3> }
function collide.plane(given)
  local a = collider_arguments("collide.plane", given, { normal = { "direction", vec3(0, 1, 0) } })
  return function(p, dt)
    local position, normal = a.position(), a.normal()
    local before, after = (p.previous - position):dot(normal), (p.position - position):dot(normal)
    if after > TOUCH then return end

    local point = p.previous:lerp(p.position, before > TOUCH and min(before / (before - after), 1) or 0)
    respond(p, dt, point - normal * (point - position):dot(normal), normal, a)
  end
end

---A ball.
---@param given? Collider | { radius?: Live<number> }
function collide.sphere(given)
  local a = collider_arguments("collide.sphere", given, { radius = { "amount", 1 } })
  return function(p, dt)
    local center, radius = a.position(), a.radius()
    local point, path = p.previous - center, p.position - p.previous

    if point:length() > radius + TOUCH then
      local heading = path:normalize()
      local to_nearest = -point:dot(heading)
      local nearest = point + heading * to_nearest
      local room = radius * radius - nearest:dot(nearest)
      if to_nearest <= 0 or room <= 0 then return end

      local half_chord = sqrt(room)
      if to_nearest - half_chord > path:length() then return end
      point = nearest - heading * half_chord
    end

    local normal = unit(point)
    respond(p, dt, center + normal * radius, normal, a)
  end
end

-- The shares of a move along one axis at which it enters and leaves the span from -half to half.
local function crossing(start, move, half)
  local behind, length = move < 0 and start or -start, max(abs(move), 1e-20)
  return (behind - half) / length, (behind + half) / length
end

-- How far outside the face that it began level with a particle ends, or -inf if it began elsewhere.
local function left_above(gap, start, move)
  return abs(gap) <= TOUCH and (start < 0 and -move or move) or -math.huge
end

---A box whose edges follow the axes.
---@param given? Collider | { size?: Live<number | vec3> }
function collide.box(given)
  local a = collider_arguments("collide.box", given, { size = { "size", 1 } })
  return function(p, dt)
    local center, half = a.position(), a.size() / 2 + vec3(SKIN, SKIN, SKIN)
    local start, path = p.previous - center, p.position - p.previous

    -- From inside, the face that counts is the nearest. From outside, it is the last one crossed.
    local x, y, z = abs(start.x) - half.x, abs(start.y) - half.y, abs(start.z) - half.z
    local point, on_face = start, min(abs(x), abs(y), abs(z)) <= TOUCH
    local above = vec3(left_above(x, start.x, path.x), left_above(y, start.y, path.y), left_above(z, start.z, path.z))
    if max(x, y, z) > TOUCH then
      local leave_x, leave_y, leave_z
      x, leave_x = crossing(start.x, path.x, half.x)
      y, leave_y = crossing(start.y, path.y, half.y)
      z, leave_z = crossing(start.z, path.z, half.z)
      local enter = max(x, y, z)
      if enter < 0 or enter > min(leave_x, leave_y, leave_z, 1) then return end
      point = start + path * enter
    end

    -- One that comes level with a face slides onto it, and does not catch on the seam between two boxes.
    if on_face then x, y, z = above.x, above.y, above.z end

    local axis = y >= max(x, z) and vec3(0, 1, 0) or x >= z and vec3(1, 0, 0) or vec3(0, 0, 1)
    local normal = start:dot(axis) < 0 and -axis or axis
    respond(p, dt, center + (point - point * axis + normal * half), normal, a)
  end
end
