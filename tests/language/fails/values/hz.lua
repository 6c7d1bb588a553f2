-- line 2: hz must be from 1 to 10,000, not 0
fx.scene { hz = 0 }
