-- line 5: ease must return a number, not nil
fx.emitter {
  rate = 60,
  target = { alpha = 0 },
  ease = function() end,
}
