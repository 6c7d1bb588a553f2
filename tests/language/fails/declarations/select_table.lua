-- line 2: select must be a function
fx.emitter { select = {} }
