-- line 5: this pixel cannot run on the GPU
local count = 0
fx.object {
  pixel = function(p, f)
    count = count + 1
  end,
}
