-- Particles stay in the box, and a wrap leaves no path for a collider, a spawn or a tween to follow.
local check = require("lib.check")

local BOX = vec3(10, 0, 4)
local function wrapped(fields)
  fields.wrap, fields.bursts = BOX, fields.bursts or { { count = 1 } }
  fields.init = { { lifetime = math.huge }, fields.init }
  return fx.emitter(fields)
end
local function inside(position) return math.abs(position.x) <= 5 and math.abs(position.z) <= 2 end

local steady = wrapped { init = { velocity = vec3(7, 30, -2.5) } }
local on_face = wrapped { init = { position = vec3(5, 0, -2) } }
local far = wrapped {
  bursts = { { count = 300 } },
  init = function(p) p.position, p.velocity = random.on_sphere() * 1.3 ^ p.index, random.on_sphere() * 1e4 end,
}
local late = wrapped { bursts = {} }
local asker = fx.emitter { process = function() late:emit(1, { position = vec3(1003, 50, 0) }) end }
asker:emit(1)
local moved = wrapped { position = vec3(26, 0, 0) }
local own_space = wrapped { position = vec3(26, 0, 0), space = "local", init = { velocity = vec3(3, 0, 0) } }
local restarted = wrapped {
  init = { lifetime = 0.2 },
  complete = function(p)
    p.position += vec3(21, 0, 0)
    p:restart()
  end,
}
local tweened = wrapped { init = { lifetime = 2.2 }, target = { position = vec3(33, 0, 0) } }

-- The wall lies between the two faces, but not on the particle's way.
local walled = wrapped {
  init = { position = vec3(4, 0, 0), velocity = vec3(2.1, 0, 0) },
  process = collide.box { size = vec3(0.1, 9, 9) },
}
local floored = wrapped {
  init = { position = vec3(4, 0, 0), velocity = vec3(2.1, 0, 0) },
  process = collide.plane { position = vec3(5, 0, 0), normal = vec3(-1, 0, 0), bounce = 1 },
}
local marks = wrapped { bursts = {} }
wrapped { init = { velocity = vec3(7.1, 0, 0) }, process = spawn { emitter = marks, per_distance = 2 } }

fx.on("step", function()
  for _, emitter in ipairs { steady, far, late, restarted, tweened } do
    emitter:each(function(p) assert(inside(p.position)) end)
  end
  for _, emitter in ipairs { steady, tweened } do
    emitter:each(function(p) assert(math.abs(p.position.x - p.previous.x) <= 15.1 * check.dt) end)
  end
end)

check.run(function()
  check.at(0.8)
  check.near(check.rows(late)[1].position, vec3(3, 50, 0))
  check.near(check.only(restarted).position, vec3(4, 0, 0))
  check.at(2)
  check.near(check.only(steady).position, vec3(14 - 10, 60, -5 + 4), 2e-3)
  check.equal(check.only(on_face).position, vec3(5, 0, -2))
  check.equal(far.count, 300)
  check.near(check.only(moved).position, vec3(-4, 0, 0))
  check.near(check.only(own_space).position, vec3(-4, 0, 0), 1e-3)
  check.near(check.only(tweened).position, vec3(0, 0, 0), 1e-3)
  check.near(check.only(walled).position, vec3(8.2 - 10, 0, 0), 1e-3)
  check.near(check.only(floored).position, vec3(10 - 8.2, 0, 0), 1e-2)
  check.equal(marks.count, 28)
  for n, row in ipairs(check.rows(marks)) do check.near(math.sin((row.position.x - n / 2) / 10 * math.pi), 0, 1e-3) end
end)
