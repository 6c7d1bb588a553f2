-- line 4: unknown global 'gravty'; did you mean 'gravity'?
local gravity = 9.8
fx.emitter { rate = 60, process = function(p, dt)
  p.size = p.size - gravty * dt
end }
