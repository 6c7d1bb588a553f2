-- line 4: a range for 'lifetime' must have finite ends
fx.emitter {
  rate = 60,
  init = function(p) return { lifetime = { 1, 1 / (5 - p.id) } } end,
}
