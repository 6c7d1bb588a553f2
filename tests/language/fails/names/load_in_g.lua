-- line 2: the sandbox has no 'dofile'
_G.dofile("a.lua")
