-- line 4: did you mean 'color'
fx.emitter {
  ribbon = { pixel = function(p, f)
    return f.colour
  end },
}
