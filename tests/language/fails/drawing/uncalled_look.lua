-- line 2: fx.look.dissolve
fx.emitter { pixel = fx.look.dissolve }
