-- line 3: list them in process
local drift = flow.sphere {}
fx.emitter { rate = 60, process = function(p, dt) drift(p, dt) end }
