-- line 2: two kinds are named 'a'
fx.emitter { kinds = { fx.kind { name = "a" }, fx.kind { name = "a" } } }
