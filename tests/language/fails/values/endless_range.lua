-- line 2: a range for 'lifetime' must have finite ends
fx.emitter { init = { lifetime = { -math.huge, math.huge } } }
