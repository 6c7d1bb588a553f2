-- line 2: for a vector write vec3(x, y, z)
fx.emitter { init = { position = { 1, 2, 3 } } }
