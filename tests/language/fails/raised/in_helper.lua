-- line 4: too big
local function limit(size)
  if size > 5 then
    error("too big")
  end
  return size
end
fx.emitter { rate = 60, init = function(p) p.size = limit(p.id) end }
