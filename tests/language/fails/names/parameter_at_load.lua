-- line 3: unknown parameter 'sped'; did you mean 'speed'?
local params = fx.params { speed = 1 }
fx.emitter { rate = params.sped }
