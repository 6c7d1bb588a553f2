-- Every ease follows Robert Penner's equations, as a function and by name.
local check = require("lib.check")

local function bounce_out(t)
  if t < 1 / 2.75 then return 7.5625 * t ^ 2 end
  if t < 2 / 2.75 then return 7.5625 * (t - 1.5 / 2.75) ^ 2 + 0.75 end
  if t < 2.5 / 2.75 then return 7.5625 * (t - 2.25 / 2.75) ^ 2 + 0.9375 end
  return 7.5625 * (t - 2.625 / 2.75) ^ 2 + 0.984375
end

local function power(n) return function(t) return t ^ n end end

-- `wide` is for the in-and-out form, in which two of the curves have other constants.
local families = {
  quad = power(2), cubic = power(3), quart = power(4), quint = power(5),
  sine = function(t) return 1 - math.cos(t * math.pi / 2) end,
  expo = function(t) return t == 0 and 0 or 2 ^ (10 * (t - 1)) end,
  circ = function(t) return 1 - math.sqrt(1 - t * t) end,
  bounce = function(t) return 1 - bounce_out(1 - t) end,
  back = function(t, wide)
    local s = wide and 1.70158 * 1.525 or 1.70158
    return t * t * ((s + 1) * t - s)
  end,
  elastic = function(t, wide)
    local period = wide and 0.45 or 0.3
    return t == 0 and 0 or -2 ^ (10 * (t - 1)) * math.sin((t - 1 - period / 4) * 2 * math.pi / period)
  end,
}

local formulas, emitters = { linear = power(1) }, {}
for family, rise in pairs(families) do
  formulas[family .. "_in"] = rise
  formulas[family .. "_out"] = function(t) return 1 - rise(1 - t) end
  formulas[family .. "_in_out"] = function(t) return t < 0.5 and rise(2 * t, true) / 2 or 1 - rise(2 - 2 * t, true) / 2 end
end
for name in pairs(formulas) do
  emitters[name] = fx.emitter { name = name, ease = name, bursts = { { count = 1 } }, target = { angle = 1 } }
end

check.run(function()
  for name, curve in pairs(ease) do
    for step = 0, 64 do check.near(curve(step / 64), formulas[name](step / 64), 1e-5) end
    check.equal(curve(0), 0)
    check.equal(curve(1), 1)
  end
  for _, time in ipairs { 0.2, 0.4, 0.6, 0.8 } do
    check.at(time)
    for name, emitter in pairs(emitters) do check.near(check.only(emitter).angle, formulas[name](time), 1e-5) end
  end
end)
