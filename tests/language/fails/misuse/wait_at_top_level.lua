-- line 2: fx.wait works only in a timeline
fx.wait(1)
