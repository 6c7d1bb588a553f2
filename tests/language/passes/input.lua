-- With no window, the mouse is at the centre and no key is down.
-- hz: 60
local check = require("lib.check")

fx.scene { camera = { position = vec3(0, 2, 9), target = vec3(1, 2, 3) } }
fx.on("key", error)
fx.on("click", error)

check.alone(function()
  check.equal(fx.input.mouse, vec3(0.5, 0.5, 0))
  check.near(fx.input.pointer, vec3(1, 2, 3))
  for _, key in ipairs { "w", "7", "space", "left", "mouse_left" } do check.equal(fx.input.down(key), false) end
end)
