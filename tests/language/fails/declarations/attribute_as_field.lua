-- line 4: it is a particle's, so write init = { lifetime = ... }
fx.emitter {
  rate = 10,
  lifetime = 2,
}
