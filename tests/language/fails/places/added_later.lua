-- line 3: capacity must be
local fields = { rate = 1 }
fields.capacity = -1
fx.emitter(fields)
