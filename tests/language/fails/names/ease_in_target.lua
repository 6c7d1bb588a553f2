-- line 2: it is a field of the emitter or kind
fx.emitter { target = { size = 2, ease = "quad_in" } }
