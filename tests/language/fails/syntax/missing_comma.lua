-- line 4: Expected ','
fx.emitter {
  rate = 10
  name = "sparks",
}
