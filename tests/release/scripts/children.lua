-- Births that hooks and handlers ask for, with values and with ranges of every type.
local sparks = fx.emitter {
  name = "sparks",
  rotation = quat.euler(0.5, 0, 0),
  attributes = { draw = 0, draw_side = false, draw_index = 0, draw_place = vec3(0, 0, 0) },
  init = { lifetime = { 0.2, 0.6 }, size = 0.5, draw = { 5, 6 }, function(p) p.draw_index = p.index / 64 + p.count end },
  target = { size = 0.1, color = "#f00" },
}

local branch
branch = fx.emitter {
  name = "branch",
  attributes = { depth = 0, draw = 0 },
  init = { lifetime = { 0.1, 0.25 } },
  process = function(p)
    p.draw = math.random()
    if p.draw < 0.1 then sparks:emit(2, { position = p.position, size = { 1, 2 }, draw = { 0, 1 } }) end
  end,
  complete = function(p)
    for _ = 1, 2 do
      branch:emit(1, { position = p.position, velocity = p.velocity + random.on_sphere(), depth = p.depth + 1 })
    end
    sparks:emit(3, { color = { "#f80", "#08f" }, scale = { 1, 3 }, draw_side = { false, true } })
  end,
}
branch:emit(2, { velocity = vec3(0, 2, 0) })

fx.on("step", function()
  sparks:emit(2, {
    rotation = { quat.euler(0, 0, 0), quat.euler(1, 2, 0) },
    scale = { vec3(1, 1, 1), vec3(2, 3, 4) },
    draw_place = { vec3(0, 0, 0), vec3(1, 1, 1) },
  })
  sparks:emit(1, { scale = vec3(7, 7, 7), lifetime = 0 })
end)
