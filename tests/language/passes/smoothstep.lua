-- math.smoothstep is 3t^2 - 2t^3 between its edges.
-- hz: 60
local check = require("lib.check")

local CASES = {
  { 2, 6, 1, 0 }, { 2, 6, 2, 0 }, { 2, 6, 3, 5 / 32 }, { 2, 6, 4, 0.5 }, { 2, 6, 6, 1 }, { 2, 6, math.huge, 1 },
  { 6, 2, 3, 27 / 32 }, { 6, 2, 7, 0 }, { 2, 2, 1, 0 }, { 2, 2, 2, 1 }, { 1e9, 1e9 + 4, 1e9 + 1, 5 / 32 },
}

local e = fx.emitter {
  bursts = { { count = #CASES } },
  init = function(p)
    local case = CASES[p.index]
    p.size = math.smoothstep(case[1], case[2], case[3])
  end,
}

check.run(function()
  check.at(0.2)
  check.equal(e.count, #CASES)
  for n, row in ipairs(check.rows(e)) do check.equal(row.size, CASES[n][4]) end
  check.near(math.smoothstep(0, 1, 0.3), 0.216, 1e-15)
  assert(math.isnan(math.smoothstep(0, 1, 0 / 0)))
end)
