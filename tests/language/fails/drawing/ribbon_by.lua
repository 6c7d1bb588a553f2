-- line 2: did you mean 'strand'
fx.emitter { attributes = { strand = 0 }, ribbon = { by = "strands" } }
