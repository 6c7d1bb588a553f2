-- A target draws its attribute from the leg's start, by the ease of whoever set it.
local check = require("lib.check")

local quarter = quat.axis_angle(vec3(0, 1, 0), math.pi / 2)
local types = fx.emitter {
  attributes = { heat = 10, armed = false, start = 0, aim = vec3(0, 0, 0), aimless = false },
  init = { position = vec3(1, 0, 0), velocity = vec3(100, 0, 0), color = vec3(0, 0, 0), size = 3 },
  target = { position = vec3(1, 10, 0), rotation = quarter, color = "#fff", scale = 6, heat = 0, armed = true, size = 8 },
  process = function(p) p.start, p.aim, p.aimless = p.from.size, p.to.position, p.to.alpha == nil end,
}
local levels = fx.emitter {
  ease = "quad_in",
  target = { size = 2, angle = 1, frame = 1 },
  kinds = {
    fx.kind { name = "plain", target = { angle = 10 } },
    fx.kind { name = "own", ease = function(t) return t * t * t end, target = { angle = 10 } },
    fx.kind { name = "named", ease = ease.quad_out, target = { angle = 10 } },
  },
  select = function(p) return p.id end,
}
local last_word = fx.emitter { target = { size = 11 }, process = function(p) p.size = p.size * 2 end }
local some = fx.emitter { target = function(p) return p.id == 1 and { size = p.size + 10 } or { alpha = 0 } end }
local ends = fx.emitter { ease = "elastic_out", target = { size = 0.3 }, complete = function(p) p.frame = p.size p:restart(9) end }
local endless = fx.emitter { rate = 60, limit = 1, target = { lifetime = math.huge } }
types:emit(1)
levels:emit(3)
last_word:emit(1)
some:emit(2)
ends:emit(1)

check.run(function()
  check.at(0.4)
  local p = check.only(types, "heat", "armed", "start", "aim", "aimless")
  check.near(p.position, vec3(1, 4, 0))
  check.near(p.rotation, quat.axis_angle(vec3(0, 1, 0), 0.4 * math.pi / 2))
  check.near(p.color, vec3(0.4, 0.4, 0.4))
  check.near(p.scale, vec3(3, 3, 3))
  check.near(p.heat, 6)
  check.equal(p.armed, false)
  check.equal(p.start, 3)
  check.equal(p.aim, vec3(1, 10, 0))
  check.equal(p.aimless, true)

  for at, eased in ipairs { 0.4, 0.4 ^ 3, 1 - 0.6 ^ 2 } do
    check.near(check.rows(levels)[at].size, 1 + 0.4 ^ 2)
    check.near(check.rows(levels)[at].angle, 10 * eased)
  end
  check.near(check.only(last_word).size, 10)
  local first, second = unpack(check.rows(some))
  check.near(vec3(first.size, first.alpha, 0), vec3(5, 1, 0))
  check.near(vec3(second.size, second.alpha, 0), vec3(1, 0.6, 0))

  check.at(0.6)
  check.equal(check.only(types, "armed").armed, true)
  check.equal(check.only(endless).lifetime, math.huge)
  check.at(1)
  check.near(check.only(ends).frame, 0.3, 1e-7)
end)
