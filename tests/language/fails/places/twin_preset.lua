-- line 3: rate must be
local presets = {
  calm = { rate = -1 },
  wild = { rate = 9 },
}
fx.emitter(presets.calm)
