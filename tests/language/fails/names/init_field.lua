-- line 5: unknown attribute 'colour'; did you mean 'color'?
fx.emitter {
  init = {
    size = 2,
    colour = "#fff",
  },
}
