-- line 2: the sandbox has no 'string.dump'
local code = string.dump(print)
