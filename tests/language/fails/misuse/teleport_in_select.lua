-- line 4: p is read-only in select
fx.emitter {
  rate = 10,
  select = function(p) p:teleport(vec3(1, 2, 3)) end,
}
