-- line 2: the sandbox has no 'os.date'
local today = os.date()
