-- line 3: 'lifetime' must be a number of seconds, not the number NaN
fx.emitter { rate = 60, init = function(p)
  p.lifetime = math.sqrt(5 - p.id)
end }
