-- line 5: rate must be
local base = { rate = 1 }
local copy = table.clone(base)
copy.rate = -5
fx.emitter(copy)
