-- line 2: did you mean 'emit'?
fx.emitter {}:emitt(1)
