-- line 2: write a plain local
local limit <const> = 4
