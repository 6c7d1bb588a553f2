-- line 2: the sandbox has no 'ffi': it leaves out native code
local ffi = require("ffi")
