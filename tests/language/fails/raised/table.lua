-- line 4: the script raised table as an error
fx.emitter {}
fx.on("step", function()
  error({})
end)
