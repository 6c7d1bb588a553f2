-- line 2: argument 3 of vec3 must be a number, not nil
local flat = vec3(1, 2)
