-- line 4: unknown attribute 'heet'; did you mean 'heat'?
fx.emitter { rate = 60, attributes = { heat = 0 }, process = function(p)
  if p.age > 0.5 then
    p.heet = 1
  end
end }
