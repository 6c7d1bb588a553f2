-- line 3: attempt to perform arithmetic
mesh.cube_sphere(2, function(direction)
  return direction.x + {}
end)
