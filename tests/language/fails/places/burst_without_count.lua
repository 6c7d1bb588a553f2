-- line 5: the field 'count' is missing
fx.emitter {
  bursts = {
    { time = 0, count = 1 },
    { time = 1 },
  },
}
