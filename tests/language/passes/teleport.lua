-- p:teleport moves a particle with no path between, and takes a tween of its position along.
local check = require("lib.check")

local function one(fields)
  fields.bursts, fields.init = { { count = 1 } }, { { lifetime = 2 }, fields.init }
  return fx.emitter(fields)
end
local function jump(p)
  if p.frame == 0 and p.age >= 0.4 then
    p.frame = 1
    p:teleport(p.position + vec3(20, 0, 0))
    assert(p.previous == p.position)
  end
end

local marks = fx.emitter {}
local past_wall = one {
  process = {
    jump,
    collide.box { position = vec3(10, 0, 0) },
    spawn { emitter = marks, per_distance = 5 },
  },
}
local tweened = one { target = { position = vec3(0, 10, 0) }, process = jump }
local at_start = one {
  init = function(p) p:teleport(vec3(1, 0, 0)) end,
  target = { position = vec3(0, 10, 0), function(p) p:teleport(p.position * 2) end },
}
local at_end = one {
  init = { lifetime = 0.6 },
  complete = function(p)
    p:teleport(vec3(0, 0, 7))
    p:restart()
  end,
}
local visited = one { target = { position = vec3(0, 10, 0) } }
local own = one {
  attributes = { teleport = 1 },
  init = { teleport = 2 },
  target = { teleport = 4 },
  process = function(p) p.size = p.teleport + p.from.teleport + p.to.teleport end,
}

check.run(function()
  check.at(0.4)
  visited:each(function(p) p:teleport(p.position + vec3(0, 0, 3)) end)
  check.at(1)
  check.equal(check.only(past_wall).position, vec3(20, 0, 0))
  check.equal(marks.count, 0)
  check.near(check.only(tweened).position, vec3(20, 5, 0))
  check.near(check.only(at_start).position, vec3(1, 5, 0))
  check.equal(check.only(at_end).position, vec3(0, 0, 7))
  check.near(check.only(visited).position, vec3(0, 5, 3))
  check.near(check.only(own).size, 3 + 2 + 4)
  own:each(function(p) p.teleport = 8 end)
  check.equal(check.only(own, "teleport").teleport, 8)
end)
