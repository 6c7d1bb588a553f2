-- line 2: write bit32.band(a, b)
local mask = 6 & 3
