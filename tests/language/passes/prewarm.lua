-- A prewarm is ordinary running time to the script.
local check = require("lib.check")

fx.scene { prewarm = 2 }
local e = fx.emitter { rate = 10, init = { lifetime = 9 } }

check.run(function()
  check.equal(fx.time, 0)
  check.at(2.4)
  check.equal(e.count, 24)
end)
