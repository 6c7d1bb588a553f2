-- line 6: 'size' must be
fx.emitter {
  init = {
    { size = 1 },
    shape.sphere {},
    { size = "big" },
  },
}
