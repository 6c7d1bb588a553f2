-- line 2: unknown fx.emitter field 'rainbow'; there are name, kinds, capacity, rate,
fx.emitter { rainbow = true }
