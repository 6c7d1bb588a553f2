-- line 4: 'position' must be a vec3
fx.emitter {
  rate = 10,
  process = function(p) p:teleport(1, 2, 3) end,
}
