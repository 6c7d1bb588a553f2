-- line 3: 'age' is read-only
fx.emitter { rate = 60, process = function(p)
  p.age = 0
end }
