-- line 2: bursts must be a list of tables
fx.emitter { bursts = { time = 0, count = 5 } }
