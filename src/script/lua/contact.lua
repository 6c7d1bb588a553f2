-- What all colliders share: their arguments, and what becomes of a particle that meets a surface.
local host = ...

local exp, huge, max, min, sqrt = math.exp, math.huge, math.max, math.min, math.sqrt
local arguments, follow, freeze, keep_previous = host.arguments, host.follow, table.freeze, host.keep_previous

local ORIGIN = vec3(0, 0, 0)
-- Rounding can leave a resting particle this far above its surface.
local TOUCH = 1e-5
host.TOUCH = TOUCH

---@class Collider
---@field position? Live<vec3>
---@field margin? number | fun(p: Particle): number a particle's radius; 0
---@field bounce? Live<number> the share of the speed into the surface that comes back out; 0.5
---@field friction? Live<number> sliding slows by this times the force that presses on the surface; 0
---@field spin_drag? Live<number> in contact, `spin` and `roll` fall as `exp(-spin_drag * t)`; 0
---@field on_hit? fun(p: Particle, normal: vec3, speed: number) runs at each impact, with `p` at the contact

---Checks a collider's arguments, and adds those of `host.follow`.
function host.collider_arguments(owner, given, declared, extent_name, stretch)
  keep_previous()
  declared.position, declared.on_hit = { "vector", ORIGIN }, { "callback" }
  declared.bounce, declared.friction = { "amount", 0.5 }, { "amount" }
  declared.margin, declared.spin_drag = { "amount" }, { "amount" }
  local a = arguments(owner, given, declared)
  follow(a, given, extent_name, stretch)
  return freeze(a)
end

function host.drag_spin(p, dt, a)
  if not a.spin_drag then return end
  local kept = exp(-a.spin_drag() * dt)
  p.spin, p.roll = p.spin * kept, p.roll * kept
end

---Finishes the step of a particle whose path, which began at `from`, met a surface at `contact`.
---@param moves? boolean as `a.pose` gave it
---@param slides? boolean it is following a curve, which is no impact however hard it presses
---@return number? since the time since the impact; nil if the particle is clear of the surface after all
---@return number? support if it stays on the surface, the acceleration that presses it there
---@return boolean? taken `on_hit` killed it, or put it somewhere else
function host.respond(p, dt, from, contact, normal, a, moves, slides)
  -- All of this is as seen from the surface.
  local drift = a.drift and a.drift(contact, moves)
  local velocity = drift and p.velocity - drift or p.velocity
  local depth, closing = (contact - p.position):dot(normal), -velocity:dot(normal)
  if depth < (closing > 0 and -TOUCH or 0) then return nil end

  local moved = (from - p.position):dot(normal)
  -- The forces show as a gap between the final speed and the step's average. Taking back what they
  -- added beyond the surface gives the speed at impact, and the time since, whatever `hz` is.
  local pull = dt > 1e-5 and max(2 * (closing - moved / dt) / dt, 0) or 0
  local beyond = max(min(depth, moved), 0)
  local speed = closing > 0 and sqrt(max(closing * closing - 2 * pull * beyond, 0)) or 0
  local since = closing > 0 and min(2 * beyond / (speed + closing), dt) or 0

  -- A hop too short for the steps to show would be a jitter, so it ends the bouncing.
  local least = slides and huge or pull * dt + 1e-4
  local rebound = speed * a.bounce()
  local impulse, rests = speed + rebound, rebound < least
  if rests then
    rebound, impulse = max(-closing, 0), max(closing, 0)
  end

  local glide, slide = velocity + normal * closing, p.position + normal * depth - contact
  if a.friction then
    local kept = max(1 - a.friction() * impulse / max(glide:length(), 1e-9), 0)
    glide, slide = glide * kept, slide * kept
  end

  velocity = glide + normal * rebound
  p.position, p.velocity = contact, drift and velocity + drift or velocity
  local taken = false
  if a.on_hit and speed > least then
    a.on_hit(p, normal, speed)
    if p.killed then return since, nil, true end

    velocity, taken = p.velocity, p.position ~= contact
    if drift then
      -- One that `on_hit` has stopped is still pushed along.
      velocity = velocity - drift
      velocity = velocity + normal * max(min(-velocity:dot(normal), drift:dot(normal)), 0)
    end
  end

  local slowed = min(max(velocity:dot(normal), 0), pull * since)
  p.position = p.position + slide + (velocity - glide - normal * (slowed / 2)) * since
  p.velocity = p.velocity - normal * slowed
  return since, rests and pull or nil, taken
end
