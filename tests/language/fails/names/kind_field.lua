-- line 3: did you mean 'weight'?
fx.kind {
  wieght = 2,
}
