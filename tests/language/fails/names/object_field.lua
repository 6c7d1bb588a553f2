-- line 2: did you mean 'visible'?
fx.object {}.visable = false
