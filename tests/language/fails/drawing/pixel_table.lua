-- line 3: not a colour
fx.emitter {
  pixel = function(p, f) return { 1, 0, 0 } end,
}
