-- line 2: 'size' must be
local ending = { size = "big" }
fx.emitter {
  init = { size = 1 },
  target = ending,
}
