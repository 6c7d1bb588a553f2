-- line 3: rate must be a finite number, 0 or more, not -1
fx.emitter {
  rate = -1,
}
