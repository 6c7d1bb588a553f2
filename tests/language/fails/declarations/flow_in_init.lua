-- line 2: belong in process
fx.emitter { init = flow.sphere {} }
