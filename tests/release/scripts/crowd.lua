-- More births at once than are staged together, on several threads. Few are left alive to be recorded.
local function emitter(fields)
  fields.attributes = { draw = 0, draw_index = 0 }
  fields.init = function(p)
    p.draw, p.draw_index = math.random(), p.index
    p.lifetime = p.id % 401 == 0 and 1 or 0
  end
  return fx.emitter(fields)
end

emitter { name = "burst", bursts = { { count = 40000 } }, kinds = { fx.kind { weight = 2 }, fx.kind {} } }
local stream = emitter { name = "stream", rate = 2400000, duration = 1 / 60 }
fx.on("step", function() stream.position = vec3(fx.time * 60, 0, 0) end)

local children = emitter { name = "children" }
fx.emitter {
  name = "parents",
  bursts = { { count = 9000 } },
  init = { lifetime = { 0.01, 0.03 }, velocity = { vec3(-1, -1, -1), vec3(1, 1, 1) } },
  process = spawn { emitter = children, per_distance = 150, values = function(p) return { size = p.id } end },
}
