-- line 4: every must be a finite number above 0, not 0
fx.emitter {
  bursts = {
    { count = 1, every = 0 },
  },
}
