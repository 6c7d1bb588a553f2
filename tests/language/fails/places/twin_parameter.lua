-- line 4: min must be a finite number
fx.params {
  a = { 1, min = 0 },
  b = { 1, min = "0" },
}
