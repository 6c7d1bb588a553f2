-- The collider that is a mesh. A particle's step is cut at each surface that it meets. It moves only along
-- paths that a cast has found free, and stops only clear of the surface, so it cannot change sides.
local host = ...

local max, setmetatable, sqrt, type = math.max, setmetatable, math.sqrt, type
local largest = vector.max
local arguments, drag_spin, respond, Shell = host.collider_arguments, host.drag_spin, host.respond, host.Shell

local ZERO, LEAST_SCALE = vec3(0, 0, 0), vec3(1e-6, 1e-6, 1e-6)
-- After this many meetings, a particle waits for the next step.
local MOST_MEETINGS = 16
-- Faces whose normals have a larger product than this, at 25 degrees, are taken for one curve.
local GENTLE = 0.9

local function rescale(point, from, to) return point * largest(to, LEAST_SCALE) / largest(from, LEAST_SCALE) end

-- One that is born on the surface has no side yet. It takes the front, unless it was sent toward the back.
local function off_surface(shell, p, dt, from)
  local skin = shell:skin(from)
  local point, normal = shell:closest(from, skin / 4)
  if not point then return from end
  local launch = p.velocity:dot(normal)
  if dt > 1e-3 then
    local average = (p.position - p.previous):dot(normal) / dt
    launch = max(average, 2 * average - launch)
  end
  return point + normal * (launch < -0.05 and -skin or skin)
end

-- A particle that slides up a hollow would meet every triangle on its way. This gives the plane of the last.
local function end_of_slide(shell, from, to, point, normal, reach, skin)
  local target = to + normal * (reach - (to - point):dot(normal))
  local length = from:distance(target)
  if length < skin then return point, normal end
  local below, facing = shell:closest(target, reach + length / 4)
  if not below then return point, normal end
  if facing:dot(normal) < 0 then facing = -facing end
  if (target - below):dot(facing) > reach or facing:dot(normal) < GENTLE then return point, normal end
  return below, facing
end

-- A particle in a crease would be tossed from face to face. So it is pushed out of a new face along those that
-- hold it already, unless that takes back more than they gave. This gives that push, or nil.
local function along_supports(held, normal, depth, furthest)
  local a, b = held.first, held.second
  local shared, on_a, on_b = a:dot(b), normal:dot(a), normal:dot(b)
  local apart = max(1 - shared * shared, 1e-6)
  on_a, on_b = (on_a - shared * on_b) / apart, (on_b - shared * on_a) / apart
  local free = normal - a * on_a - b * on_b
  local room = free:dot(free)
  local push = depth / max(room, 1e-6)
  if room < 1e-6 or push * sqrt(room) > furthest then return nil end
  if push * on_a > held.first_push or push * on_b > held.second_push then return nil end
  held.first_push, held.second_push = held.first_push - push * on_a, held.second_push - push * on_b
  if b == ZERO then held.second, held.second_push = normal, push end
  return free * push
end

-- Where a particle stays if its meetings do not end. It must not creep up to the surface meanwhile.
local function refuge(shell, from, to, margin, skin)
  local point = shell:closest(from, 0.9 * margin + skin / 2)
  if not point then return from end
  return shell:admits(from, to, skin) and to or from + (from - point) / 4
end

-- Whether a particle began the step on a face that leads gently into this one.
local function slides_onto(shell, from, normal, reach, skin)
  local _, under = shell:touching(from, from, reach + skin / 4, skin)
  return under ~= nil and under:dot(normal) > GENTLE
end

local function sweep(shell, p, dt, from, a, moves)
  local margin = a.margin and a.margin(p)
  -- The faces on which it lies, how far each has pushed it, and the acceleration that they give.
  local held = { first = ZERO, first_push = 0, second = ZERO, second_push = 0, force = ZERO }
  local meetings, start, is_probed = 0, from, false
  while true do
    local to = p.position
    -- A particle at rest must meet its surface on every step, but only once.
    local point, normal, skin, crosses = shell:meeting(from, to, margin, meetings == 0 and 0.25 or -0.25, is_probed)
    if not point then break end
    if meetings == MOST_MEETINGS or meetings >= 4 and from:distance(to) < skin then
      p.position = refuge(shell, from, to, margin or 0, skin)
      local is_wedged = held.first ~= ZERO or from:distance(start) < skin
      if is_wedged then p.velocity = a.drift and a.drift(from, moves) or ZERO end
      break
    end

    local reach, length = (margin or 0) + skin, from:distance(to)
    local depth, face, slides = reach - (to - point):dot(normal), normal, normal:dot(held.first) > GENTLE
    local push = held.first ~= ZERO and along_supports(held, normal, depth, 2 * length + reach)
    if push then
      normal = push:normalize()
      point = to + push - normal * reach
    elseif normal:dot(held.force) > 0 then
      -- It leaves the faces that held it. Were they to bear it all through the step, it would gain height for free.
      p.position, p.velocity = to - held.force * (dt * dt / 2), p.velocity - held.force * dt
    elseif meetings == 0 then
      local lies, grazes = (from - point):dot(normal) <= reach + skin / 4, depth < 0.3 * length
      slides = grazes and (lies or slides_onto(shell, from, normal, reach, skin))
      if crosses and (lies or slides) then
        point, normal = end_of_slide(shell, from, to, point, normal, reach, skin)
        depth, face = reach - (to - point):dot(normal), normal
      end
    end

    local height = (from - point):dot(normal) - reach
    local falls = height > skin and not slides
    local contact = falls and from:lerp(p.position, height / max((from - p.position):dot(normal), height)) or from
    contact = contact + normal * (reach - (contact - point):dot(normal))
    local since, support, taken = respond(p, dt, from, contact, normal, a, moves, slides)
    if not since then
      -- On a very long path, rounding can hide a crossing from the response.
      if crosses then p.position = from end
      break
    end
    meetings, is_probed = meetings + 1, not crosses and depth < reach / 10
    if taken then break end

    if not (support and push) then
      held.first, held.first_push = support and face or ZERO, depth
      held.second, held.second_push, held.force = ZERO, 0, ZERO
    end
    held.force = held.force + normal * (support or 0)
    if falls and shell:admits(from, contact, skin) then from, dt = contact, since end
  end
  return meetings > 0
end

---A mesh's triangles, as a shell with two sides: a particle stays on the side where it began.
---@param given Collider | { mesh: Live<Mesh>, rotation?: Live<quat>, scale?: Live<number | vec3> }
function collide.mesh(given)
  local a = arguments("collide.mesh", given, {
    mesh = { "mesh", required = true },
    rotation = { "rotation" },
    scale = { "size", 1 },
  }, "scale", rescale)
  -- The first search sorts the triangles, which is better done while the script loads.
  if type(given.mesh) ~= "function" then given.mesh:closest(ZERO, 0) end

  return function(p, dt)
    local origin, scale, rotation, from, moves = a.pose(p, dt)
    local shell = setmetatable({ mesh = a.mesh(), origin = origin, scale = scale, rotation = rotation }, Shell)
    if p.age <= dt * 1.001 and p.leg == 1 then from = off_surface(shell, p, dt, from) end
    if sweep(shell, p, dt, from, a, moves) then drag_spin(p, dt, a) end
  end
end
