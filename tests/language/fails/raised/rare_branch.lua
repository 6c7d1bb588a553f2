-- line 5: attempt to index nil
local missing
fx.emitter { rate = 60, process = function(p)
  if p.id == 40 then
    p.size = missing.size
  end
end }
