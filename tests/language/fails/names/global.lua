-- line 2: unknown global 'vec'; did you mean 'vec3'?
fx.emitter { position = vec(1, 2, 3) }
