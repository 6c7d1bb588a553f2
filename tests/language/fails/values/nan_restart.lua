-- line 3: 'lifetime' must be a number of seconds, not the number NaN
fx.emitter { rate = 60, complete = function(p)
  p:restart(p.angle / p.roll)
end }
