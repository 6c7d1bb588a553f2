-- line 3: there is already an emitter named 'a'
fx.emitter { name = "a" }
fx.emitter { name = "a" }
