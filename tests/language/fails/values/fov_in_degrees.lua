-- line 2: such as math.rad(45)
fx.scene { camera = { fov = 60 } }
