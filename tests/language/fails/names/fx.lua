-- line 2: unknown fx field 'emiter'; did you mean 'emitter'?
fx.emiter {}
