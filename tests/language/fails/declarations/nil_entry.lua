-- line 2: entry 1 of process is nil
fx.emitter { process = { gravity, function() end } }
