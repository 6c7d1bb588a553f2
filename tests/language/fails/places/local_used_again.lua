-- line 4: rate must be
local fields = { rate = 1 }
fx.emitter(fields)
fields = { rate = -1 }
fx.emitter(fields)
