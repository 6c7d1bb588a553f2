-- line 2: rate must be
local fields = { rate = -1 }
if fx.time > 0 then fields.rate = 5 end
fx.emitter(fields)
