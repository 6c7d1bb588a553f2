-- line 2: an emitter's count is read-only
fx.emitter {}.count = 3
