-- line 3: fx.wait cannot be called inside a hook or an each
fx.emitter { rate = 60, init = function()
  fx.wait(1)
end }
