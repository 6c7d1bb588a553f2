-- Children by time and by distance, with fixed and worked-out values, across spaces and generations.
local function sink(name, fields)
  fields = fields or {}
  fields.name, fields.attributes = name, { draw = 0, draw_given = 0 }
  fields.init = { lifetime = 0.3, draw = { 0, 1 } }
  return fx.emitter(fields)
end

local smoke = sink("smoke", { rate = 30 })
local inner = sink("inner", { space = "local", position = vec3(1, 2, 3), rotation = quat.euler(0, 1, 0), scale = 2 })
local sparks = sink("sparks", {
  kinds = { fx.kind { name = "a" }, fx.kind { name = "b" } },
  process = spawn { emitter = "dust", rate = 9, values = { position = vec3(0, 1, 0) } },
})
sink("dust", { rotation = quat.euler(1, 0, 0) })

fx.emitter {
  name = "rockets",
  rate = 25,
  bursts = { { count = 6 } },
  init = { lifetime = { 0.2, 0.7 }, velocity = { vec3(-4, 2, -4), vec3(4, 9, 4) }, size = { 1, 2 } },
  process = {
    spawn { emitter = smoke, rate = 45, per_distance = 3, values = { draw_given = { 0, 1 } } },
    spawn { emitter = smoke, rate = 45 },
    spawn {
      emitter = sparks,
      rate = 20,
      per_distance = 6,
      values = function(parent)
        return { size = parent.size, velocity = parent.position, draw_given = math.random(), kind = parent.id % 2 + 1 }
      end,
    },
    function(p)
      p.size = p.size * 0.5 + 1
      if math.random() < 0.02 then p:kill() end
    end,
    spawn { emitter = inner, rate = function() return fx.time < 0.8 and 0 or 150 end },
  },
}
