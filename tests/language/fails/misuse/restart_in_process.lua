-- line 3: works only in complete or each
fx.emitter { rate = 60, process = function(p)
  p:restart()
end }
