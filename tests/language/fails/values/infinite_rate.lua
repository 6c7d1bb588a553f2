-- line 2: rate must be a finite number, 0 or more, not inf
fx.emitter {}.rate = math.huge
