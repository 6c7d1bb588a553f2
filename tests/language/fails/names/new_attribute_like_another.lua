-- line 2: did you mean 'velocity'? (to add it, declare it
fx.emitter { init = { speed = 2 } }
