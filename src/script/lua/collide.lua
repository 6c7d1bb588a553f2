-- Colliders, for `process`, after the forces. Each is solid, and tests the whole path from
-- `p.previous`, so no particle is too fast for it. One that begins inside is put on the surface.
-- A collider that moves tests the path as seen from itself, which begins at `from`.
local host = ...

local abs, max, min, sqrt = math.abs, math.max, math.min, math.sqrt
local largest, smallest, vec3 = vector.max, vector.min, vec3
local arguments, drag_spin, respond, unit = host.collider_arguments, host.drag_spin, host.respond, host.unit

local ONE, TOUCH = vec3(1, 1, 1), host.TOUCH
-- Added to each side of a box, so that even one with no thickness has a top and a bottom.
local SKIN = 1e-4

local function finish(p, dt, from, contact, normal, a, moves)
  if respond(p, dt, from, contact, normal, a, moves) then drag_spin(p, dt, a) end
end

collide = {}

-- Turns a point the shortest way that takes one normal to another.
local function tilt(point, from, to)
  local between = from + to
  return point - between * (between:dot(point) / max(1 + from:dot(to), 1e-6)) + to * (2 * from:dot(point))
end

---Everything behind the plane through `position` that faces `normal`: by default, the ground.
---@param given? Collider | { normal?: Live<vec3> }
function collide.plane(given)
  local a = arguments("collide.plane", given, { normal = { "direction", vec3(0, 1, 0) } }, "normal", tilt)
  return function(p, dt)
    local position, normal, _, from, moves = a.pose(p, dt)
    if a.margin then position = position + normal * a.margin(p) end
    local before, after = (from - position):dot(normal), (p.position - position):dot(normal)
    if after > TOUCH then return end

    local point = from:lerp(p.position, before > TOUCH and min(before / (before - after), 1) or 0)
    finish(p, dt, from, point - normal * (point - position):dot(normal), normal, a, moves)
  end
end

local function swell(point, from, to) return point + unit(point) * max(to.x - from.x, -point:length()) end

---A ball.
---@param given? Collider | { radius?: Live<number> }
function collide.sphere(given)
  local a = arguments("collide.sphere", given, { radius = { "amount", 1 } }, "radius", swell)
  return function(p, dt)
    local center, radius, _, from, moves = a.pose(p, dt)
    if a.margin then radius = radius + a.margin(p) end
    local point, path = from - center, p.position - from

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
    finish(p, dt, from, center + normal * radius, normal, a, moves)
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

local function within(point, half) return largest(smallest(point, half), -half) end

-- A point inside a box keeps its share of each side, and one outside keeps its distance.
local function resize(point, from, to) return point + within(point / (from / 2 + ONE * SKIN), ONE) * (to - from) / 2 end

-- A margin rounds the edges. Steps along the path from one tangent plane to the next close in on the contact.
local function meet_edge(point, goal, half, margin)
  for _ = 1, 5 do
    local away = point - within(point, half)
    local gap, approach = away:length() - margin, (point - goal):dot(away:normalize())
    if gap > TOUCH then
      if approach < gap then return nil end
      point = point:lerp(goal, gap / approach)
    end
  end
  local nearest = within(point, half)
  local normal = unit(point - nearest)
  return nearest + normal * margin, normal
end

-- Whether a path goes right through a box, and ends by its rim. If the box is a container's wall, the next wall
-- may have been tested already and missed, so the particle must not slide any further in this step.
local function cuts_corner(goal, half, axis, normal)
  local depth = half:dot(axis)
  local inner = largest(half - ONE * (2 * depth), ONE * 0)
  return goal:dot(normal) < -depth and ((goal - within(goal, inner)) * (ONE - axis)):length() > 0
end

---A box, whose edges follow the axes unless it has a `rotation`.
---@param given? Collider | { size?: Live<number | vec3>, rotation?: Live<quat> }
function collide.box(given)
  local a = arguments("collide.box", given, { size = { "size", 1 }, rotation = { "rotation" } }, "size", resize)
  return function(p, dt)
    local center, size, rotation, from, moves = a.pose(p, dt)
    local margin = a.margin and a.margin(p)
    -- Turning and moving round a resting particle's place anew on each step, by more when it is far out.
    local skin = (rotation or moves) and SKIN + 5e-7 * (center:length() + size:length()) or SKIN
    local core = size / 2 + vec3(skin, skin, skin)
    local half = margin and core + ONE * margin or core
    local start, path = from - center, p.position - from
    if rotation then start, path = rotation:inverse() * start, rotation:inverse() * path end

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
    local contact = point - point * axis + normal * half
    if margin and not on_face and ((point - within(point, core)) * (ONE - axis)):length() > TOUCH then
      contact, normal = meet_edge(point, start + path, core, margin)
      if not contact then return end
    end
    local stops = moves and not on_face and cuts_corner(start + path, half, axis, normal)
    if rotation then contact, normal = rotation * contact, rotation * normal end
    if stops then p.position = center + contact + normal * (p.position - center - contact):dot(normal) end
    finish(p, dt, from, center + contact, normal, a, moves)
  end
end
