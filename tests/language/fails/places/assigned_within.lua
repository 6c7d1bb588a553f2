-- line 3: 'size' must be
local fields = { init = { size = 1 } }
fields.init.size = "big"
fx.emitter(fields)
