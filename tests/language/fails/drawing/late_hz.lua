-- line 4: fx.scene with hz
fx.emitter {}
fx.on("step", function()
  fx.scene { bloom = 2, hz = 30 }
end)
