-- line 2: unknown global 'shapes'; did you mean 'shape'?
fx.emitter { init = shapes.cone {} }
