-- line 3: keep what fx.params returns
fx.params { rate = 1 }
fx.emitter { rate = params.rate }
