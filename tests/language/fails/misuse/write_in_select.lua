-- line 3: p is read-only in select
fx.emitter { rate = 60, select = function(p)
  p.size = 2
end }
