-- line 2: named fields such as 'size' belong in init or target
fx.emitter { process = { size = 2 } }
