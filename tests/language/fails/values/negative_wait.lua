-- line 4: a wait must be a finite number, 0 or more, not -1
fx.emitter {}
fx.run(function()
  fx.wait(-1)
end)
