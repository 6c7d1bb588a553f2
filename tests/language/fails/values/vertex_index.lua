-- line 3: a whole number from 1 to 3, not 0
local triangle = mesh.new { vertices = { vec3(0, 0, 0), vec3(1, 0, 0), vec3(0, 1, 0) }, triangles = { { 1, 2, 3 } } }
triangle:vertex(0)
