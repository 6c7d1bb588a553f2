-- The nth birth falls when the integral of the rate reaches n.
local check = require("lib.check")

local function steady(rate) return fx.emitter { rate = rate, init = { lifetime = 99, velocity = vec3(1, 0, 0) } } end
local slow, odd, fast, paused, varied = steady(0.5), steady(7), steady(1000), steady(10), steady(3)

fx.run(function()
  fx.wait(0.25)
  paused.rate = 0
  fx.wait(5)
  paused.rate = 10
end)
fx.run(function()
  for _ = 1, 400 do
    fx.wait(0.01)
    varied.rate = 10 - varied.rate
  end
  varied.rate = 0
end)

check.run(function()
  -- Time spent at rate 0 does not come out as a burst, and the half birth owed is kept.
  check.at(5.2)
  check.equal(paused.count, 2)
  check.at(5.4)
  check.equal(paused.count, 4)
  check.near(check.rows(paused)[3].age, 0.1)

  check.at(10)
  check.equal(slow.count, 5)
  check.equal(odd.count, 70)
  check.equal(fast.count, 10000)
  check.equal(varied.count, 20)
  check.equal(odd.rate, 7)
  for n, row in ipairs(check.rows(odd)) do
    check.near(row.age, 10 - n / 7)
    check.near(row.position.x, row.age, 1e-3)
    check.equal(vec3(row.id, row.index, row.count), vec3(n, 1, 1))
  end
end)
