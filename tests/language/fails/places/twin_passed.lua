-- line 2: rate must be
local first = { rate = -1 }
local second = { rate = 1 }
fx.emitter(second)
fx.emitter(first)
