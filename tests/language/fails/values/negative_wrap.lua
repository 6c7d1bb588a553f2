-- line 4: write 0 for an axis that does not wrap
fx.emitter {
  rate = 1,
  wrap = vec3(10, -1, 10),
}
