-- `capacity` is split among the kinds, and a birth into a full pool is skipped but takes an id.
local check = require("lib.check")

local split = fx.emitter {
  capacity = 11.9,
  kinds = { fx.kind { name = "a" }, fx.kind { name = "b" }, fx.kind { name = "c" } },
  select = function(p) return p.id % 3 + 1 end,
}
local inits = 0
local small = fx.emitter { capacity = 2, init = { lifetime = 0.4, function() inits = inits + 1 end } }
local none = fx.emitter { capacity = 0, rate = 100 }
split:emit(300)
small:emit(5)

check.run(function()
  check.at(0.2)
  for kind, room in pairs { a = 4, b = 4, c = 3 } do
    check.equal(check.count(check.rows(split), function(row) return row.kind == kind end), room)
  end
  check.equal(small.count, 2)
  check.equal(inits, 2)
  check.equal(none.count, 0)
  check.at(0.4)
  small:emit(1)
  check.at(0.6)
  check.equal(check.only(small).id, 6)
end)
