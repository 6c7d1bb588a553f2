-- One effect played hundreds of times, each at its own place, size and speed; click to add one.
-- Save love/effects/explosion.lua while it runs, and every burst on screen changes.

local params = fx.params { bursts = { 30, min = 1, max = 250, doc = "Each second" } }
local explosion = fx.effect("love/effects/explosion.lua")

fx.scene { background = "#05060c", bloom = 0.5, camera = { position = vec3(0, 0, 70) } }

local function burst(position, scale)
  explosion:play {
    position = position,
    scale = scale,
    speed = 1 / math.sqrt(scale),
    params = { tint = hsv(0.5 + position.x / 140 + random.between(0, 0.05), 0.8, 1), shards = math.floor(6 * scale) },
  }
end

fx.run(function()
  while true do
    burst(random.in_sphere() * vec3(44, 22, 20), 0.3 + math.random() ^ 4)
    fx.wait(1 / math.max(params.bursts, 1))
  end
end)
fx.on("click", function(point) burst(point, 2) end)
