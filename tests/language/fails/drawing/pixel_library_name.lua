-- line 3: unknown global 'nosie'; did you mean 'noise'?
fx.object { pixel = function(p, f)
  return nosie.simplex(f.uv)
end }
