-- line 4: unknown emitter 'smok'; did you mean 'smoke'?
fx.emitter {
  name = "smoke",
  process = spawn { emitter = "smok", rate = 1 },
}
