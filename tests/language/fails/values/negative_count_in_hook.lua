-- line 4: the count given to emit must be a finite number, 0 or more, not -1
local e = fx.emitter {}
fx.emitter { rate = 60, init = function(p)
  e:emit(3 - p.id)
end }
