-- line 2: within
fx.emitter { links = { width = 1 } }
