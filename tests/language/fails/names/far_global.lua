-- line 2: unknown global 'Instantiate'; besides Lua's own there are fx, vec3,
Instantiate()
