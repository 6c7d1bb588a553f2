-- `restart` begins a leg with new targets and the time left over, so legs never drift.
local check = require("lib.check")

local shuttle = fx.emitter {
  init = { lifetime = 0.37 },
  target = function(p) return { position = vec3(p.leg, 0, 0) } end,
  complete = function(p) p:restart() end,
}
local dropped = fx.emitter {
  init = { lifetime = 0.2 },
  target = function(p) return p.leg == 1 and { size = 5 } or { alpha = 0 } end,
  process = function(p) p.frame = p.from.size end,
  complete = function(p) p:restart(2) end,
}
local zero = fx.emitter { init = { lifetime = 0 }, complete = function(p) p:restart(0) end }
local released = fx.emitter {
  init = { lifetime = math.huge },
  target = function(p) if p.leg == 2 then return { size = 11 } end end,
}
for _, emitter in ipairs { shuttle, dropped, zero, released } do emitter:emit(1) end

check.run(function()
  fx.wait(0.11)
  released:each(function(p) p:restart(1) end)
  check.at(0.6)
  check.near(check.only(released).age, 0.49)
  check.near(check.only(released).size, 5.9)
  local p = check.only(dropped)
  check.near(vec3(p.size, p.alpha, p.frame), vec3(5, 0.8, 5))
  check.near(vec3(p.leg, p.age, p.lifetime), vec3(2, 0.4, 2))
  check.equal(check.only(zero).leg, 1 + math.round(0.6 / check.dt))

  check.at(10)
  p = check.only(shuttle)
  check.equal(p.leg, 28)
  check.near(p.age, 10 - 27 * 0.37, 1e-4)
  check.at(10.2)
  check.near(check.only(shuttle).position.x, 10.2 / 0.37, 1e-3)
end)
