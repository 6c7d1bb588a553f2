-- line 3: invalid argument
fx.emitter {}
fx.on("step", table.insert)
