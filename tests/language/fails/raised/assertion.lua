-- line 3: assertion failed!
fx.emitter { rate = 60, process = function(p)
  assert(p.age < 0.5)
end }
