-- The nine hooks run in order, the emitter's before the kind's.
local check = require("lib.check")

local function mark(digit) return function(p) p.log = p.log * 10 + digit end end
local function once(digit) return function(p) if p.log % 10 == digit - 1 then p.log = p.log * 10 + digit end end end

local calls = {}
local function note(name) return function() calls[#calls + 1] = name end end
local noted = fx.emitter {
  select = function() note("select")() return 1 end,
  init = { note("init"), lifetime = 0 }, target = note("target"), process = note("process"), complete = note("complete"),
  kinds = { fx.kind { init = note("Init"), target = note("Target"), process = note("Process"), complete = note("Complete") } },
}
noted:emit(1)

-- The same, in hooks that compile. Eight digits are exact in an f32.
local marked = fx.emitter {
  attributes = { log = 0 },
  init = { mark(1), lifetime = 0.2 },
  target = function(p) if p.leg == 1 then mark(3)(p) end end,
  process = once(5),
  complete = mark(7),
  kinds = { fx.kind {
    init = mark(2),
    target = function(p) if p.leg == 1 then mark(4)(p) end end,
    process = once(6),
    complete = { mark(8), function(p) p:restart(9) end },
  } },
}
marked:emit(1)

check.run(function()
  check.at(0.4)
  check.equal(table.concat(calls, " "), "select init Init target Target process Process complete Complete")
  check.equal(check.only(marked, "log").log, 12345678)
end)
