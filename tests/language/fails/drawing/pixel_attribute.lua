-- line 5: did you mean 'heat'
fx.emitter {
  attributes = { heat = 0 },
  pixel = function(p, f)
    return f.color * p.haet
  end,
}
