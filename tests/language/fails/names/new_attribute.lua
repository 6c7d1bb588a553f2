-- line 4: (to add it, declare it in the emitter: attributes = { heading = 0 })
fx.emitter {
  rate = 60,
  init = function(p) p.heading = 1 end,
}
