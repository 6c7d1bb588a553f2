-- line 3: did you mean 'kill'?
fx.emitter { rate = 60, process = function(p)
  p:kil()
end }
