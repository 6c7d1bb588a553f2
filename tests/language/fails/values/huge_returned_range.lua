-- line 4: a range for 'lifetime' must have finite ends
fx.emitter {
  rate = 60,
  init = function() return { lifetime = { 1, 1e308 } } end,
}
