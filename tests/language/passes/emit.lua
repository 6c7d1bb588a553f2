-- `emit` gives start values, which `init`'s functions see and its named fields leave alone.
local check = require("lib.check")

local e = fx.emitter {
  attributes = { heat = 0 },
  init = { size = 2, lifetime = 9, velocity = vec3(1, 0, 0), function(p) p.frame = p.heat * p.size end },
}
e:emit(1, { size = 5, heat = 3 })
e:emit(1.9, { heat = 1 })
e:emit(0)
e.position = vec3(0, 7, 0)

local ranged = fx.emitter {}
ranged:emit(1000, { size = { 2, 3 }, color = "#000" })

local handled = false
fx.on("step", function()
  if fx.time > 0.4 + 1e-9 and not handled then e:emit(1) handled = true end
end)

check.run(function()
  fx.wait(0.31)
  e:emit(1)
  e.position = vec3(0, 8, 0)
  check.at(0.6)
  check.equal(e.count, 4)
  for n, expected in ipairs { { 15, 0.6, 0 }, { 2, 0.6, 0 }, { 0, 0.29, 7 }, { 0, 0.2, 8 } } do
    local row = check.rows(e)[n]
    check.equal(row.frame, expected[1])
    check.near(row.age, expected[2])
    check.near(row.position, vec3(expected[2], expected[3], 0))
  end
  check.share(check.count(check.rows(ranged), function(row) return row.size < 2.5 end), 1000, 0.5)
end)
