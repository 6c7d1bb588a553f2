-- An emitter's handle, and local space.
local check = require("lib.check")

local turned = quat.euler(0, 1, 0)
local first = fx.emitter { rate = 100, complete = function() error("completed") end }
local inner = fx.emitter { name = "inner", space = "local", position = vec3(5, 0, 0), rotation = turned, scale = 2 }
local third = fx.emitter { rate = 100, init = { lifetime = 9 } }
local flushed = fx.emitter { bursts = { { time = 0.3, count = 3 }, { time = 0.29, count = 50 } } }
inner:emit(1)

check.run(function()
  check.equal(first.name .. inner.name .. third.name, "emitter1inneremitter3")
  check.equal(inner.scale, vec3(2, 2, 2))
  check.equal(inner.rotation, turned)
  inner.position, inner.scale = vec3(9, 0, 0), vec3(1, 2, 3)
  check.equal(inner.scale, vec3(1, 2, 3))

  fx.wait(0.3)
  flushed:clear()
  fx.wait(0.005)
  third:emit(7)
  third:clear()
  check.at(0.4)
  check.equal(flushed.count, 3)
  -- Just the births after the moment of the `clear` are left, with the ids that they would have had.
  check.equal(third.count, 10)
  check.equal(check.rows(third)[1].id, 38)

  local p = check.only(inner)
  check.equal(p.position, vec3(0, 0, 0))
  check.equal(p.rotation, quat.identity)
  check.equal(p.direction, vec3(0, 1, 0))
  first:each(function(live) live.size = live.id end)
  for n, row in ipairs(check.rows(first)) do check.equal(row.size, n) end

  fx.wait(0.2)
  first.rate = 0
  first:clear()
  check.equal(first.count, 0)
  check.at(0.8)
  check.equal(first.count, 0)
  check.at(2)
end)
