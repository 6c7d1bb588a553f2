-- `select` chooses by kind, name or index; without it, kinds share births by weight.
local check = require("lib.check")

local a, b, c = fx.kind { name = "a" }, fx.kind { name = "b" }, fx.kind { name = "c" }
local chosen = fx.emitter {
  kinds = { a, b, c },
  select = function(p)
    if p.id == 1 then return c elseif p.id == 2 then return "a" elseif p.id == 4 then return 2 end
  end,
}
local even = fx.emitter { kinds = { a, b, c } }
local weighted = fx.emitter {
  kinds = { fx.kind { name = "a", weight = 3 }, fx.kind { name = "never", weight = 0 }, fx.kind { name = "c" } },
}
local sided = fx.emitter { kinds = { a, b }, select = function(p) return p.position.x < 0 and a or b end }
local plain = fx.emitter {}

chosen:emit(4)
chosen:emit(1, { kind = "b" })
chosen:emit(1, { kind = a })
chosen:emit(1, { kind = 3 })
even:emit(3000)
weighted:emit(3000)
sided:emit(1, { position = vec3(1, 0, 0) })
sided:emit(1, { position = vec3(-1, 0, 0) })
plain:emit(1)

local function listed(emitter)
  local text = ""
  for _, row in ipairs(check.rows(emitter)) do text = text .. row.id .. row.kind end
  return text
end

local function tally(emitter, kind) return check.count(check.rows(emitter), function(row) return row.kind == kind end) end

check.run(function()
  check.at(0.2)
  check.equal(listed(chosen), "1c2a4b5b6a7c")
  check.equal(listed(sided), "1b2a")
  check.equal(listed(plain), "1default")
  check.equal(a.name, "a")
  for _, kind in ipairs { "a", "b", "c" } do check.share(tally(even, kind), 3000, 1 / 3) end
  check.share(tally(weighted, "a"), 3000, 3 / 4)
  check.equal(tally(weighted, "never"), 0)
  check.equal(weighted.count, 3000)
end)
