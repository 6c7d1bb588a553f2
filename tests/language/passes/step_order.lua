-- In a step come timelines, then handlers, then live particles, then births.
local check = require("lib.check")

local log = {}
local function note(name) log[#log + 1] = name end
local e = fx.emitter {
  init = function() note("init") end,
  process = function(p, dt)
    note("a" .. p.id)
    check.near(dt, check.dt, 1e-6)
    p.frame = fx.time
  end,
}
fx.emitter { bursts = { { count = 1 } }, process = function() note("b") end }
fx.on("step", function() note("first") end)
fx.on("step", function() note("second") end)
check.equal(fx.time, 0)
e:emit(1)

check.run(function()
  check.at(0.2)
  check.near(check.only(e).frame, 0.2)
  log = {}
  note("timeline")
  e:emit(1)
  fx.wait(0)
  check.equal(table.concat(log, " "), "timeline first second a1 b init a2")
end)
