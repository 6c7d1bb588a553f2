-- Gravity toward a point, a swirl about it, drag, a floor and a fade.
local centre, gravity, swirl, drag = vec3(0, 3, 0), 20, 2, 0.3

local function process(p, dt)
  local position = p.position
  local toward = centre - position
  local distance = toward:length() + 0.1
  local pull = toward * (gravity / (distance * distance * distance))
  local around = vec3(toward.z, 0, -toward.x) * (swirl / distance)
  local velocity = (p.velocity + (pull + around) * dt) * (1 - drag * dt)
  if position.y < 0 and velocity.y < 0 then velocity = vec3(velocity.x, velocity.y * -0.5, velocity.z) end
  p.velocity = velocity
  p.alpha = 1 - p.age / p.lifetime
end

return process
