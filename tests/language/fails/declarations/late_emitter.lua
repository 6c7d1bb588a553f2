-- line 4: fx.emitter can be called only while the script loads
fx.emitter {}
fx.run(function()
  fx.emitter {}
end)
