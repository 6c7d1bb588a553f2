-- line 2: attributes = { heading = 0 }
fx.emitter { rate = 60, process = function(p) p.angle = p.heading end }
