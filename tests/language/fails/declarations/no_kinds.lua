-- line 2: kinds is empty
fx.emitter { kinds = {} }
