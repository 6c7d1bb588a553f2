-- line 4: this pixel cannot run on the GPU
fx.emitter {
  pixel = function(p, f)
    p.size = 2
  end,
}
