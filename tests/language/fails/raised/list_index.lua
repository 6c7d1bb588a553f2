-- line 4: attempt to perform arithmetic (mul) on nil and number
local sizes = { 1, 2, 3 }
fx.emitter { rate = 60, init = function(p)
  p.size = sizes[p.id] * 2
end }
