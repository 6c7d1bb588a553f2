-- A rare `print` in every hook, so that some particles of each pass are left to the interpreter.
local function now_and_then(p, period)
  if p.id % period == 0 then print(p.id) end
end

local smoke = fx.emitter { name = "smoke", attributes = { draw = 0 }, init = { lifetime = 0.2 } }

local function emitter(fields)
  fields.rate, fields.attributes = 400, { draw = 0, draw_given = 0, draw_index = 0 }
  fields.init = {
    lifetime = { 0.1, 0.4 },
    function(p)
      p.draw, p.draw_index, p.velocity = math.random(), p.index, p.direction * 3
      now_and_then(p, 29)
    end,
  }
  fields.target = function(p)
    now_and_then(p, 31)
    return { size = { 2, 3 } }
  end
  fields.process = {
    function(p) now_and_then(p, 97) end,
    spawn {
      emitter = smoke,
      rate = 7,
      values = function(parent)
        now_and_then(parent, 23)
        return { draw = math.random() }
      end,
    },
  }
  fields.complete = function(p)
    now_and_then(p, 37)
    if p.leg == 1 then p:restart() end
  end
  return fx.emitter(fields)
end

local single = emitter { name = "single" }
local chosen = emitter {
  name = "chosen",
  kinds = { fx.kind {}, fx.kind {} },
  select = function(p)
    now_and_then(p, 41)
    return math.random(2)
  end,
}

fx.on("step", function()
  for _, e in { single, chosen } do
    e.position, e.rotation = vec3(fx.time, 1, 0), quat.euler(fx.time * 3, 0, 0)
    e:emit(3, { draw_given = { 0, 1 }, size = { 5, 6 }, alpha = { 0, 1 } })
  end
end)
