-- line 3: only a timeline can pause
fx.emitter { rate = 60, init = function()
  coroutine.yield()
end }
