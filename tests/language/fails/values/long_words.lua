-- line 2: xxx…' has a min of 1, above its max of -1000
fx.params { [string.rep("x", 4000)] = { 0, min = 1, max = -1e308 } }
