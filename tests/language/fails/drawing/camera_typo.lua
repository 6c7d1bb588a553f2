-- line 3: did you mean 'position'
fx.emitter {}
fx.camera.postion = vec3(0, 0, 5)
