-- Ten parents that each leave 20 give 200, where and when the parents died.
local check = require("lib.check")

local function family()
  local sparks = fx.emitter { init = { lifetime = 9 } }
  local parents = fx.emitter {
    init = function(p) p.position = vec3(p.id, 0, 0) p.velocity = vec3(0, 1, 0) end,
    complete = function(p) sparks:emit(20, { position = p.position, frame = p.id }) end,
  }
  parents:emit(10)
  return sparks
end
local sparks = family()

-- The order is by emitter, then parent, then call, whichever hook made the call.
local ordered
local function parent(number)
  local function child(p, call) ordered:emit(1, { frame = number * 100 + p.id * 10 + call }) end
  return fx.emitter {
    bursts = { { count = 2 } },
    init = { lifetime = 0.2 },
    kinds = { fx.kind {}, fx.kind {} },
    select = function(p) return 3 - p.id end,
    complete = { function(p) child(p, 1) end, function(p) child(p, 2) end },
  }
end
parent(1)
ordered = fx.emitter {}
parent(2)

local chain
chain = fx.emitter { init = function(p) p.frame = fx.time if p.id < 4 then chain:emit(1) end end }
chain:emit(1)

check.run(function()
  check.at(0.4)
  for n, frame in ipairs { 111, 112, 121, 122, 211, 212, 221, 222 } do check.equal(check.rows(ordered)[n].frame, frame) end
  for n, step in ipairs { 1, 1, 2, 3 } do check.near(check.rows(chain)[n].frame, step * check.dt) end

  check.at(1 - check.dt)
  check.equal(sparks.count, 0)
  fx.wait(0)
  check.equal(sparks.count, 200)
  for n, row in ipairs(check.rows(sparks)) do
    check.near(row.position, vec3(math.ceil(n / 20), 1, 0))
    check.equal(vec3(row.age, row.index, row.count), vec3(0, (n - 1) % 20 + 1, 20))
  end
end)
