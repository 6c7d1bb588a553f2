-- line 2: unknown key 'Space'; did you mean 'space'?
fx.input.down("Space")
