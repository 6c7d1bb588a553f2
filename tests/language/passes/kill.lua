-- `kill` skips the remaining `process` entries, and `complete` runs once and may restart.
local check = require("lib.check")

local graves = fx.emitter { attributes = { killed_early = false }, init = { lifetime = 9 } }
local function bury(p) graves:emit(1, { size = p.size, frame = p.id, killed_early = p.killed }) end

local e = fx.emitter {
  init = { lifetime = 0.6 },
  process = {
    function(p) p.size = 1 if p.id == 2 and p.age > 0.1 then p:kill() p.size = 2 end end,
    function(p) p.size = 3 end,
  },
  kinds = { fx.kind { process = function(p) p.size = p.size + 1 end } },
  complete = bury,
}
local phoenix = fx.emitter {
  process = function(p) if p.leg == 1 and p.age > 0.199 then p:kill() end p.frame = p.killed and 1 or 0 end,
  complete = function(p) if p.killed then p:restart(5) end end,
}
local stillborn = fx.emitter { init = function(p) p:kill() end, process = function() error("ran") end }
local doubting = fx.emitter { init = { lifetime = 0.2 }, complete = function(p) p:restart() p:kill() end }
e:emit(3)
for _, emitter in ipairs { phoenix, stillborn, doubting } do emitter:emit(1) end

check.run(function()
  check.at(0.4)
  check.equal(e.count, 2)
  check.equal(stillborn.count + doubting.count, 0)
  local p = check.only(phoenix)
  check.near(vec3(p.leg, p.age, p.frame), vec3(2, 0.2, 0))
  e:each(function(live) if live.id == 3 then live:kill() end end)

  check.at(1)
  local text = ""
  for _, row in ipairs(check.rows(graves, "killed_early")) do
    text = text .. ("%d %d %s, "):format(row.frame, row.size, tostring(row.killed_early))
  end
  check.equal(text, "2 2 true, 3 4 true, 1 4 false, ")
end)
