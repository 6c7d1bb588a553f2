-- line 3: 'velocity' must be a vec3, not the number 3
fx.emitter { rate = 60, init = function(p)
  p.velocity = 3
end }
