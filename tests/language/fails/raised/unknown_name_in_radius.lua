-- line 3: unknown vec3 field or method 'q'
mesh.cube_sphere(2, function(direction)
  return direction.q
end)
