-- line 5: p.position = vec3(p.position.x, value, p.position.z)
fx.emitter {
  rate = 60,
  process = function(p)
    p.position.y = 0
  end,
}
