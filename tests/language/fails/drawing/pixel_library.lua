-- line 3: did you mean 'sqrt'?
fx.object { pixel = function(p, f)
  return math.sqr(f.uv.x)
end }
