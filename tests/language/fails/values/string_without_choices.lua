-- line 3: a string with choices
fx.params {
  mode = "fast",
}
