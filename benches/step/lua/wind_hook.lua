-- Particles take up the speed of a turbulent wind, and flicker as they drift.
return function(p, dt)
  local wind = noise.curl(p.position * 0.4) * 3 + vec3(1, 0, 0)
  p.velocity = p.velocity + (wind - p.velocity) * (2 * dt)
  p.alpha = 0.6 + 0.4 * noise.simplex(p.position * 2 + vec3(0, p.age, 0))
end
