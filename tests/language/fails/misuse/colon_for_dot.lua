-- line 2: fx.emitter is not a method: call it with a dot
fx:emitter { rate = 10 }
