-- line 2: the sandbox has no 'io'
io.write("hello")
