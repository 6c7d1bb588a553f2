-- line 4: 'size' must be
local big = true
fx.emitter {
  init = big
    and { size = "big" }
    or { size = 1 },
}
