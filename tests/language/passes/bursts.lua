-- Bursts fall at their own moments; `duration` and `limit` end an emitter's own births.
local check = require("lib.check")

local function emitter(fields)
  fields.init = { lifetime = 99 }
  return fx.emitter(fields)
end
local listed = emitter { bursts = { { time = 0.51, count = 2.9 }, { time = 0, count = 3 }, { time = 1, count = 1 } } }
local repeated = emitter { bursts = { { time = 0.1, count = 2, every = 0.3 } } }
local rapid = emitter { bursts = { { count = 2, every = 1 / 2048 } } }
local mixed = emitter { rate = 100, bursts = { { time = 0.025, count = 2 } }, limit = 5 }
local timed = emitter { rate = 7, duration = 1.5, bursts = { { count = 1, every = 0.5 } } }
local travelled = emitter { per_distance = 10, duration = 1 }
local limited = emitter { rate = 1000, limit = 25 }
fx.on("step", function() travelled.position = vec3(fx.time, 0, 0) end)

check.run(function()
  check.at(1)
  for n, expected in ipairs { { 1, 1, 3 }, { 1, 2, 3 }, { 1, 3, 3 }, { 0.49, 1, 2 }, { 0.49, 2, 2 }, { 0, 1, 1 } } do
    local row = check.rows(listed)[n]
    check.near(vec3(row.age, row.index, row.count), vec3(unpack(expected)))
  end
  check.equal(repeated.count, 8)
  check.equal(rapid.count, 2 * 2049)
  for n, row in ipairs(check.rows(rapid)) do check.equal(row.index, 2 - n % 2) end
  for n, born in ipairs { 0.01, 0.02, 0.025, 0.025, 0.03 } do check.near(check.rows(mixed)[n].age, 1 - born) end
  check.equal(mixed.count, 5)

  check.at(3)
  check.equal(timed.count, 10 + 3)
  check.equal(travelled.count, 10)
  check.equal(limited.count, 25)
  timed:emit(2)
  limited:emit(2)
  fx.wait(0)
  check.equal(timed.count, 15)
  check.equal(limited.count, 27)
end)
