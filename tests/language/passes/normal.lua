-- random.normal has the moments and the tails of the normal law, and one draw says nothing of another.
-- hz: 15
local check = require("lib.check")

local N = 200000
-- The share that lies above 0, 1, 2, 3 and 4 deviations: erfc(k / sqrt(2)) / 2.
local TAILS = { [0] = 0.5, 0.158655, 0.0227501, 0.00134990, 0.0000316712 }

local e = fx.emitter {
  bursts = { { count = N } },
  attributes = { a = 0, b = 0 },
  init = function(p) p.a, p.b = random.normal(), random.normal() end,
}

-- Each mean is held to 4.5 times its standard error.
local function mean(term, expected, variance)
  local sum, before = 0, 0
  e:each(function(p) sum, before = sum + term(p.a, p.b, before), p.a end)
  check.near(sum / N, expected, 4.5 * math.sqrt(variance / N))
end

check.run(function()
  check.at(0.2)
  mean(function(a) return a end, 0, 1)
  mean(function(a) return a ^ 2 end, 1, 2)
  mean(function(a) return a ^ 3 end, 0, 15)
  mean(function(a) return a ^ 4 end, 3, 96)
  mean(function(a, b) return a * b end, 0, 1)
  mean(function(a, b) return (a * b) ^ 2 end, 1, 8)
  mean(function(a, _, before) return a * before end, 0, 1)
  for k, tail in pairs(TAILS) do
    mean(function(a) return a > k and 1 or 0 end, tail, tail * (1 - tail))
    mean(function(_, b) return b < -k and 1 or 0 end, tail, tail * (1 - tail))
  end
  mean(function() return random.normal() ^ 2 end, 1, 2)
end)
