-- line 3: unknown vec3 field or method 'lenght'; did you mean 'length'?
fx.emitter { rate = 60, process = function(p)
  p.size = p.position:lenght()
end }
