-- Modules load once, by any route, and those written for Lua 5.1 work.
local check = require("lib.check")

check.alone(function()
  local deep = require("lib.deep")
  check.equal(deep.name, "lib.deep")
  check.equal(deep.sibling.answer, 42)
  check.equal(deep.check, check)
  for _, route in ipairs { "lib.deep.sibling", "./lib/deep/sibling", "lib/deep/sibling", "./lib/deep/sibling.luau" } do
    check.equal(require(route), deep.sibling)
  end
  check.equal(loads, 1)

  check.equal(require("lib.seeall").total(1, 2), 24)
  check.equal(lib.seeall.total(1), 8)
  check.equal(total, nil)
  local Class = require("lib.class")
  check.equal(tostring(Class.new(2) + Class.new(3)), "<5>")
  check.equal(require("lib.silent"), true)
  check.equal(silent_ran, true)

  check.equal(require("math"), math)
  package.preload.made = function(name) return name .. "!" end
  check.equal(require("made"), "made!")
  check.fails("cannot find module 'lpeg'", function() require("lpeg") end)
end)
