-- line 2: the default comes first
fx.params { speed = { default = 1 } }
