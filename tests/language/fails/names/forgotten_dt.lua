-- line 3: 'dt' must be a parameter of the hook
fx.emitter { rate = 60, process = function(p)
  p.size = p.size + dt
end }
