-- line 6: fx.wait cannot be called inside a hook or an each
local e = fx.emitter { rate = 60 }
fx.run(function()
  fx.wait(0.5)
  e:each(function()
    fx.wait(1)
  end)
end)
