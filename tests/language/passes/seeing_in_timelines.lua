-- Queries work at the top level, in timelines and in `each`.
local check = require("lib.check")

local e = fx.emitter {
  attributes = { odd = false },
  init = function(p)
    p.position, p.velocity, p.size, p.odd = vec3(p.id, -p.id, 0), vec3(0, 0, 1), p.id * p.id, p.id % 2 == 1
    p.lifetime = p.id == 2 and 0.3 or 9
  end,
}
e:emit(10)

local function count(query)
  local total = 0
  for _ in query do total = total + 1 end
  return total
end

local function check_empty()
  check.equal(count(e:all()) + count(e:near(vec3(0, 0, 0), math.huge)), 0)
  check.equal(e:nearest(vec3(0, 0, 0)) or e:get(1) or e:mean("size") or e:min("position") or e:max("age"), nil)
  check.equal(e:sum("size"), 0)
  check.equal(e:sum("position"), vec3(0, 0, 0))
end
check_empty()

-- A script's own attribute wins over a method.
local own = fx.emitter { attributes = { near = 2, get = 3 }, init = { lifetime = 9 }, process = function(p) p.size = p.near * p.get end }
own:emit(1)

check.run(function()
  check.at(0.2)
  check.equal(own:get(1).size + own:get(1).near, 8)
  check.equal(e:sum("size"), 10 * 11 * 21 / 6)
  check.equal(e:mean("odd"), 0.5)
  check.near(e:mean("position"), vec3(5.5, -5.5, 0.2))
  check.near(e:min("position"), vec3(1, -10, 0.2))
  check.near(e:max("position"), vec3(10, -1, 0.2))
  check.near(e:max("progress"), 0.2 / 0.3)

  local fourth, offset, distance = e:nearest(vec3(4, -4, 3.2), 5)
  check.equal(fourth, e:get(4))
  check.near(offset, vec3(0, 0, -3))
  check.near(distance, 3)
  check.equal(count(fourth:near(1.5)), 2)
  check.equal(e:get(4.5) or e:get(11) or e:get(0) or e:get(2 ^ 32 + 1), nil)

  -- A particle that is kept is followed for as long as it lives, but a loop cannot outlast its step.
  local second = e:get(2)
  check.at(0.4)
  check.near(fourth.position, vec3(4, -4, 0.4))
  check.fails("particle 2 has ended", function() return second.size end)
  check.fails("changed during this loop", function()
    for _ in e:all() do e:each(function() end) end
  end)

  -- `each` sees what was there before it began, and what follows sees its work.
  e:each(function(p) p.size = (p:get(p.id - 1) or p).size end)
  check.equal(e:get(10).size, 81)
  e:each(function(p) if p.odd then p:kill() end end)
  check.equal(count(e:all()), 4)
  e:clear()
  check_empty()
end)
