-- line 5: argument 3 of math.smoothstep must be a number, not vec3
fx.emitter {
  rate = 10,
  process = function(p)
    p.size = math.smoothstep(0, 1, p.position)
  end,
}
