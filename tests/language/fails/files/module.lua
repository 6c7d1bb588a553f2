-- line 2: cannot find module 'lib.absent'
require("lib.absent")
