-- line 2: did you mean 'simplex'?
noise.simplx(vec3(0, 0, 0))
