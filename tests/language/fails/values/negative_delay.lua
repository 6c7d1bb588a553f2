-- line 4: delay must be
fx.emitter {
  rate = 10,
  delay = -1,
}
