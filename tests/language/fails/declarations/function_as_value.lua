-- line 2: list a function that sets p.size
fx.emitter { init = { size = math.random } }
