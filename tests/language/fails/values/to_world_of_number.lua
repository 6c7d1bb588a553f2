-- line 6: the point given to to_world must be a vec3
local e
e = fx.emitter {
  rate = 10,
  process = function(p)
    p.position = e:to_world(p.size)
  end,
}
