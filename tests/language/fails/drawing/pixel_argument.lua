-- line 4: unknown global 'sped'; did you mean 'speed'?
local speed = 2
fx.object { pixel = function(p, f)
  return math.sin(sped)
end }
