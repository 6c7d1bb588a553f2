-- line 2: every particle has 'age' already
fx.emitter { attributes = { age = 0 } }
