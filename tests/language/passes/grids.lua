-- What a grid holds, where, and from when.
local check = require("lib.check")

local flat = fx.grid { cells = { 4, 2 }, size = vec3(4, 2, 0), position = vec3(2, 1, 0) }
local slab = fx.grid { cells = { 1, 1 }, size = vec3(2, 2, 2), value = 7 }
local ring = fx.grid { cells = { 4, 1 }, size = vec3(4, 1, 0), wrap = true }
local last = fx.grid { cells = { 1, 1 }, value = vec3(9, 9, 9), decay = math.huge }

-- The top level's additions show at once.
flat:add(vec3(0.9, 0.1, 100), 8)
check.equal(flat:at(vec3(0.5, 0.5, 0)), 8)
check.equal(flat:at(vec3(1, 1, 0)), 2)
check.equal(flat:at(vec3(0, 0, 0)), 8)
check.equal(flat:at(vec3(-0.01, 0.5, 0)), 0)
check.equal(flat:gradient(vec3(-0.01, 0.5, 0)), vector.zero)
flat:add(vec3(4.01, 1, 0), 1)
check.equal(flat:sum(), 8)
flat:add(vec3(4, 2, 0), 1)
check.equal(flat:at(vec3(3.5, 1.5, 0)), 1)

check.equal(slab:at(vec3(0, 0, 1)), 7)
check.equal(slab:at(vec3(0, 0, 1.01)), 0)

ring:add(vec3(-6.5, 30, 0), 4)
check.equal(ring:at(vec3(1.5, 0, 0)), 4)
check.equal(ring:at(vec3(-2, 0, 0)), 2)
check.equal(ring:at(vec3(401.75, 0, 0)), 3)
check.equal(ring:gradient(vec3(2, 0, 0)), vec3(-4, 0, 0))

local e = fx.emitter { init = { lifetime = math.huge } }
e:emit(5)

check.run(function()
  flat:add(vec3(1, 1, 0), 10)
  last:add(vector.zero, vec3(1, 2, 3))
  check.equal(flat:sum(), 9)
  fx.wait(0)
  check.equal(flat:sum(), 19)
  check.equal(last:sum(), vec3(1, 2, 3))

  flat:add(vec3(1, 1, 0), 100)
  flat:clear()
  check.equal(flat:sum(), 0)
  e:each(function(p) flat:add(p.position, p.id) end)
  fx.wait(0)
  check.equal(flat:sum(), 15)
  check.equal(last:sum(), vector.zero)

  -- Values stop short of infinity.
  for _ = 1, 3 do ring:add(vec3(0.5, 0, 0), 3e38) end
  fx.wait(0)
  check.near(ring:at(vec3(0, 0, 0)) / 1e37, 0.5)
end)
