-- line 3: can be read but not set
local params = fx.params { speed = 1 }
params.speed = 2
