-- line 2: p.color = vec3(p.color.x, value, p.color.z)
fx.emitter { rate = 60, process = function(p) p.color.g = 1 end }
