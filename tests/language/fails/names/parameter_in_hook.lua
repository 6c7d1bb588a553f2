-- line 4: unknown parameter 'sped'; did you mean 'speed'?
local params = fx.params { speed = 1 }
fx.emitter { rate = 60, init = function(p)
  p.size = params.sped
end }
