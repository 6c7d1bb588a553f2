-- line 4: keep the result in an attribute
fx.emitter {
  trail = { pixel = function(p, f)
    for q in p:near(1) do return q.color end
  end },
}
