-- line 3: the local 'sparks' is not in scope here
local sparks = fx.emitter { rate = 60, init = { lifetime = 0.1 }, complete = function()
  sparks:emit(1)
end }
