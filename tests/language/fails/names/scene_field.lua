-- line 4: did you mean 'fov'?
fx.scene {
  camera = {
    fovy = 1,
  },
}
