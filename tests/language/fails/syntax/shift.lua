-- line 2: write bit32.lshift(a, b)
local big = 1 << 4
