-- Waits add up exactly, and timelines wake in order of time.
local check = require("lib.check")

local log = {}
for _, wait in ipairs { 0.013, 0.011, 0.012 } do
  fx.run(function()
    fx.wait(wait)
    log[#log + 1] = fx.time
  end)
end

check.run(function()
  for _ = 1, 3000 do fx.wait(0.001) end
  check.near(fx.time, 3, 1e-13)
  check.equal(table.concat(log, " "), "0.011 0.012 0.013")
end)

check.run(function()
  local steps = 0
  fx.on("step", function() steps = steps + 1 end)
  for expected = 1, 5 do
    fx.wait(0)
    check.equal(steps, expected)
    check.near(fx.time, expected * check.dt, 1e-12)
  end
end)

check.alone(function()
  fx.wait(0.31)
  local started
  fx.run(function() started = fx.time end)
  assert(pcall(function() fx.wait(0.001) end))
  check.equal(started, 0.31)

  local counter = coroutine.wrap(function() for n = 1, 2 do coroutine.yield(n) end end)
  check.equal(counter(), 1)
  fx.wait(1)
  check.equal(counter(), 2)
  check.near(fx.time, 1.311, 1e-12)
end)
