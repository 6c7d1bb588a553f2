-- line 2: the name given to fx.path must be a string, not nil
fx.emitter { sprite = fx.path() }
