-- line 2: the count given to emit must be a finite number, 0 or more, not NaN
fx.emitter {}:emit(0 / 0)
