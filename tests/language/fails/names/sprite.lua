-- line 2: unknown sprite 'smok'; did you mean 'smoke'?
fx.emitter { sprite = "smok" }
