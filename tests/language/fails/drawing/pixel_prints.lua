-- line 4: it prints, which the GPU cannot
fx.emitter {
  pixel = function(p, f)
    print(f.uv)
  end,
}
