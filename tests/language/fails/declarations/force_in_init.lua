-- line 4: forces and colliders belong in process, not in init
fx.emitter {
  init = {
    force.gravity(9.8),
  },
}
