-- New legs from `complete` and from `each`, with the time that was left over.
fx.emitter {
  name = "hopping",
  bursts = { { count = 60 } },
  rate = 20,
  attributes = { draw = 0 },
  init = { lifetime = { 0.005, 0.4 } },
  target = function(p)
    p.draw = math.random()
    if p.leg % 2 == 0 then return { size = { 2, 3 } } end
    return { position = random.in_sphere() * 5, rotation = random.rotation() }
  end,
  process = function(p)
    if math.random() < 0.01 then p:kill() end
  end,
  complete = function(p)
    if p.killed and p.id % 2 == 0 then return end
    if p.id % 3 == 0 then
      p:restart(0.05 + math.random() * 0.2)
    elseif p.leg < 9 then
      p:restart()
    end
  end,
}

fx.emitter { name = "regular", rate = 7, init = { lifetime = 0.1 }, complete = function(p) p:restart() end }

local herd = fx.emitter {
  name = "herd",
  bursts = { { count = 40 } },
  init = { lifetime = 5 },
  target = { position = { vec3(-1, -1, -1), vec3(1, 1, 1) } },
}
fx.run(function()
  for round = 1, 5 do
    fx.wait(0.337)
    herd:each(function(p)
      if p.id % 3 == round % 3 then p:restart(2) end
    end)
  end
end)
