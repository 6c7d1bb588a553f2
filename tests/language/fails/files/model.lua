-- line 2: absent.obj
mesh.load("absent.obj")
