-- Rates, distances and bursts, from emitters that move, turn, jump and change their minds.
local function emitter(fields)
  fields.attributes = { draw = 0, draw_index = 0, draw_count = 0 }
  fields.init = {
    lifetime = { 0.4, 2 },
    function(p)
      p.draw, p.draw_index, p.draw_count = math.random(), p.index, p.count
      p.velocity = p.direction * 2
    end,
  }
  return fx.emitter(fields)
end

local steady = emitter { name = "steady", rate = 133.3, rotation = quat.euler(0.3, 0.2, 0.1) }
local comet = emitter { name = "comet", per_distance = 17, rate = 20 }
local turning = emitter { name = "turning", rate = 250, bursts = { { time = 0.21, count = 9 } } }
local inner = emitter { name = "inner", rate = 50, per_distance = 3, space = "local" }
emitter { name = "bursts", bursts = { { count = 30 }, { time = 0.105, count = 7, every = 0.13 } }, rate = 11 }
emitter { name = "dense", bursts = { { count = 3, every = 0.0002 } }, limit = 400 }
emitter { name = "brief", rate = 100, duration = 0.45, capacity = 30 }

fx.on("step", function()
  comet.position = vec3(fx.time * 6, fx.time * fx.time * 3, 1)
  inner.position = comet.position
  turning.position = vec3(0, 0, fx.time)
  turning.rotation = quat.euler(fx.time * 5, 0, fx.time)
end)

fx.run(function()
  fx.wait(0.31)
  steady.rate = 310
  comet:teleport(vec3(-5, 0, 0))
  fx.wait(0.2)
  inner:clear()
  steady:emit(12, { position = vec3(1, 2, 3), rotation = quat.euler(1, 0, 0) })
end)
