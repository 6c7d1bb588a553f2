-- line 4: each cannot be called inside a hook or an each
local e = fx.emitter {}
fx.emitter { rate = 60, init = function()
  e:each(print)
end }
