-- line 2: the sandbox has no 'load': it leaves out loading code
local make = load("return 1")
