-- line 3: the sandbox has no 'loadstring'
local loadstring = loadstring or load
local make = loadstring("return 1")
