-- A column of rising air under a ceiling, a limit on speed, and a fade at both ends of life.
return function(p, dt)
  local position, velocity = p.position, p.velocity
  if position.y > 4 then
    velocity = velocity * (1 - 2 * dt) + vec3(0, -9.8 * dt, 0)
  elseif position.x * position.x + position.z * position.z < 9 then
    velocity = velocity + vec3(-position.z, 6, position.x) * dt
  else
    velocity = velocity - position * (4 * dt / position:length())
  end
  local speed = velocity:length()
  if speed > 3 then velocity = velocity * (3 / speed) end
  p.velocity = velocity

  local left = p.lifetime - p.age
  if p.age < 0.5 then
    p.alpha = p.age * 2
  elseif left < 1 then
    p.alpha = left
  else
    p.alpha = 1
  end
end
