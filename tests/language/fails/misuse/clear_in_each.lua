-- line 5: clear cannot be called inside a hook or an each
local e = fx.emitter { rate = 60 }
fx.on("step", function()
  e:each(function()
    e:clear()
  end)
end)
