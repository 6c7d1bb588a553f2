-- line 2: the sandbox has no 'load'
local make = (loadstring or load)("return 1")
