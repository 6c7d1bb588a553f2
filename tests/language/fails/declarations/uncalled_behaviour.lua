-- line 3: force.drag makes a hook, so call it
fx.emitter {
  process = { force.drag },
}
