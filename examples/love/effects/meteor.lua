-- A burning rock. The game moves it, and stops it when it is hit.

local ICE = rgb("#58b8ff")

-- The head is many short lives, so that it goes out as soon as it is stopped.
fx.emitter {
  name = "head", space = "local", rate = 60, blend = "add",
  init = { lifetime = 0.1, size = { 0.9, 1.9 }, color = ICE * 0.7 + vec3(0.2, 0.2, 0.2) },
}

fx.emitter {
  name = "tail", per_distance = 14, blend = "add", sprite = "smoke",
  init = { lifetime = { 0.7, 1.2 }, size = 0.6, angle = { 0, 6 }, shape.sphere { radius = 0.05, speed = 0.15 } },
  process = over_life { color = { ICE * 0.6, vec3(0.04, 0.05, 0.3), vec3(0.02, 0, 0.05), "#000" }, size = { 1, 0.5 } },
}

fx.emitter {
  name = "glitter", per_distance = 6, blend = "add", sprite = "spark", inherit = 0.2,
  init = { lifetime = { 0.4, 1.3 }, size = { 0.15, 0.4 }, color = ICE * 3, shape.sphere { radius = 0.2, speed = 0.6 } },
  target = { size = 0 },
}
