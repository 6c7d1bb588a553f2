-- line 2: did you mean '~='?
if 1 != 2 then end
