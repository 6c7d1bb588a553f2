-- line 4: p is read-only in pixel
fx.emitter {
  pixel = function(p, f)
    p.size = 2
  end,
}
