-- line 4: capacity must be
fx.emitter {
  trail = nil,
  capacity = -5,
}
