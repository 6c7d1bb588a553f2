-- line 2: write emitter:emit(...), with a colon
fx.emitter {}.emit(5)
