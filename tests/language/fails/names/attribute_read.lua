-- line 3: unknown attribute 'postion'; did you mean 'position'?
fx.emitter { rate = 60, process = function(p)
  p.size = p.postion.x
end }
