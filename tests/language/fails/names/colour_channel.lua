-- line 3: a colour's red, green and blue are its x, y and z
fx.emitter { rate = 60, process = function(p)
  p.alpha = p.color.r
end }
