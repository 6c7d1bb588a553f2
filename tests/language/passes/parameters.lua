-- Parameters of each type. Their table serves wherever another would.
local check = require("lib.check")

local params = fx.params {
  count = 3,
  speed = { 30, min = 0, max = 20, step = 0.5, doc = "Past its slider's end" },
  on = false,
  wind = vec3(1, 2, 3),
  tint = "#f00",
  mode = { "b", choices = { "a", "b" } },
}
local e = fx.emitter {
  init = function(p)
    p.size, p.spin, p.color = params.speed, params.wind, params.tint
    p.frame = params.mode == "b" and not params.on and 1 or 0
  end,
}
e:emit(params.count)

local looks = fx.emitter { init = fx.params { size = 4 } }
looks:emit(1, fx.params { alpha = 0.5 })
local flowing = fx.emitter { bursts = { { count = 1 } }, process = flow.sphere(fx.params { radius = 2, birth_duration = 0.1 }) }
local function total(values)
  local sum = 0
  for _, value in pairs(values) do sum = sum + value end
  return sum
end
local terms = fx.params { one = 1, two = 2 }
check.equal(total(terms), 3)

check.run(function()
  check.at(0.2)
  check.equal(e.count, 3)
  local p = check.rows(e)[1]
  check.equal(vec3(p.size, p.frame, 0), vec3(30, 1, 0))
  check.equal(p.spin, vec3(1, 2, 3))
  check.near(p.color, vec3(1, 0, 0))
  check.equal(check.only(looks).size * check.only(looks).alpha, 2)
  check.near(check.only(flowing).position:length(), 2)
  check.equal(total(terms), 3)
end)
