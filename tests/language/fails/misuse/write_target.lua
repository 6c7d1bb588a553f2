-- line 3: p.from and p.to are read-only
fx.emitter { rate = 60, process = function(p)
  p.to.size = 2
end }
