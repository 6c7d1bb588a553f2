-- line 4: unknown fx.emitter field 'rates'; did you mean 'rate'?
fx.emitter {
  name = "sparks",
  rates = 10,
}
