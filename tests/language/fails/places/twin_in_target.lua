-- line 5: 'color' must be
fx.emitter {
  rate = 10,
  init = { color = "#ff0000" },
  target = { color = "blue" },
}
