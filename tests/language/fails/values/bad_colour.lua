-- line 2: 'color' must be a vec3 or a hex colour
fx.emitter { init = { color = "red" } }
