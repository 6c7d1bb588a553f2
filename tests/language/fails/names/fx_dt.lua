-- line 2: it is passed in, as in process = function(p, dt)
fx.emitter { rate = 60, process = function(p) p.size = fx.dt end }
