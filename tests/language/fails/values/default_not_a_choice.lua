-- line 2: unknown choice 'c'
fx.params { mode = { "c", choices = { "a", "b" } } }
