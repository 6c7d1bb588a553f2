-- `count` particles in all, in fountains of `EACH`, which the benchmark sets.
local params = fx.params { count = 1 }
local each = EACH or params.count

for i = 1, params.count / each do
  fx.emitter {
    position = vec3(i, 0, 0),
    rate = each / 2,
    init = { lifetime = 2, size = 0.1, color = "#7fd4ff", shape.cone { angle = 0.3, speed = { 8, 12 } } },
    target = { size = 0.3, color = "#2040ff", alpha = 0 },
    process = { force.gravity(9.8), force.drag(0.4) },
  }
end
