-- line 3: unknown math field 'sqr'; did you mean 'sqrt'?
fx.emitter { rate = 60, init = function(p)
  p.size = math.abs(math.sqr(p.id))
end }
