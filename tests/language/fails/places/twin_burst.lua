-- line 5: count must be
fx.emitter {
  bursts = {
    { time = 0, count = 1 },
    { time = 1, count = -1 },
  },
}
