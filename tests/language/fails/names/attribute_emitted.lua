-- line 4: unknown attribute 'sise'; did you mean 'size'?
local e = fx.emitter {}
fx.emitter { rate = 60, init = function()
  e:emit(1, { sise = 2 })
end }
