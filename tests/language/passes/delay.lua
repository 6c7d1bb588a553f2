-- A delay moves the whole of an emitter's own schedule, and nothing else.
local check = require("lib.check")

local DELAY = 0.53
local function delayed(fields)
  fields.delay, fields.init = fields.delay or DELAY, { lifetime = 9 }
  return fx.emitter(fields)
end

local steady = delayed { rate = 20, duration = 1 }
local bursts = delayed { bursts = { { count = 1 }, { time = 0.1, count = 1, every = 0.3 } }, duration = 1 }
local on_a_step = delayed { delay = 0.4, rate = 5, bursts = { { count = 1 } }, limit = 3 }
local moving = delayed { per_distance = 2 }
local changed = delayed { rate = 1000 }
local asked = delayed { rate = 1e-9 }
asked:emit(1)
fx.on("step", function() moving.position = vec3(10 * fx.time, 0, 0) end)

local function born_at(emitter, times)
  check.equal(emitter.count, #times)
  for n, row in ipairs(check.rows(emitter)) do check.near(2 - row.age, times[n]) end
end

local function every(gap, count)
  local times = {}
  for n = 1, count do times[n] = DELAY + n * gap end
  return times
end

check.run(function()
  fx.wait(0.25)
  changed.rate = 4
  check.at(0.4)
  check.equal(steady.count + bursts.count + moving.count + changed.count, 0)
  check.equal(on_a_step.count, 1)
  check.at(2)
  born_at(steady, every(1 / 20, 20))
  born_at(bursts, { DELAY, DELAY + 0.1, DELAY + 0.4, DELAY + 0.7 })
  born_at(on_a_step, { 0.4, 0.6, 0.8 })
  born_at(moving, every(1 / 20, 29))
  born_at(changed, every(1 / 4, 5))
  born_at(asked, { 0 })
end)
