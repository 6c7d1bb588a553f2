-- Keeping `p` past its hook does no harm.
local check = require("lib.check")

local kept, from
local e = fx.emitter { rate = 100, init = function(p) kept, from = p, p.from end }

check.run(function()
  check.at(0.2)
  e:clear()
  collectgarbage()
  check.fails("hook has returned", function() return kept.size end)
  check.fails("hook has returned", function() kept.size = 2 end)
  check.fails("hook has returned", function() kept:kill() end)
  check.fails("hook has returned", function() return from.size end)
end)
