-- A curtain of bullets, as in a shoot-'em-up. Two timelines fire at once: one winds out a pair of
-- spirals, and the other rings that open into flowers.

local params = fx.params {
  arms = { 6, min = 1, max = 16, step = 1, doc = "Streams in each spiral" },
  spin = { 0.7, min = -4, max = 4, doc = "How fast the guns turn, in radians a second" },
  curl = { 0.3, min = -1.5, max = 1.5, doc = "How much the bullets bend in flight" },
  petals = { 6, min = 2, max = 12, step = 1, doc = "On each flower" },
  speed = { 3, min = 1, max = 10, doc = "Units a second" },
}

fx.scene {
  background = "#08051a",
  bloom = 1.3,
  prewarm = 5,
  camera = { position = vec3(0, 0, 24), target = vec3(0, 0, 0) },
}

local TURN, FACING = 2 * math.pi, vec3(0, 0, 1)

local function heading(angle) return vec3(math.cos(angle), math.sin(angle), 0) end

local bullets = fx.emitter {
  name = "bullets",
  attributes = { bend = 0 },
  blend = "add",
  init = { lifetime = 12 },
  kinds = {
    fx.kind { name = "needle", align = "velocity", init = { scale = vec3(0.42, 1.15, 1) } },
    fx.kind { name = "orb", mesh = mesh.cube_sphere(4, 0.15), lit = false, sprite = "glow", init = { size = 0.6 } },
  },
  process = function(p, dt)
    p.velocity = quat.axis_angle(FACING, p.bend * params.curl * dt / (1 + p.age * 0.3)) * p.velocity
    p.alpha = math.min(p.age * p.age, 1, 10 * (1 - p.progress))
    if p.position:length() > 24 then p:kill() end
  end,
}

fx.run(function()
  local aim = 0
  while true do
    for arm = 1, params.arms do
      for side = -1, 1, 2 do
        local velocity = heading(TURN / 4 + side * (aim + arm * TURN / params.arms)) * params.speed
        local color = rgb(side < 0 and "#20b8ff" or "#8050ff") * 5
        bullets:emit(1, { kind = "needle", velocity = velocity, bend = -side, color = color })
      end
    end
    aim = (aim + params.spin * 0.09) % TURN
    fx.wait(0.09)
  end
end)

fx.run(function()
  while true do
    for wave, color in ipairs { "#ff3070", "#ff9a20" } do
      local count = params.petals * 20
      for i = 1, count do
        local angle = i * TURN / count
        local reach = 0.75 + 0.35 * math.abs(math.sin(angle * params.petals / 2 + wave * TURN / 4))
        bullets:emit(1, {
          kind = "orb",
          velocity = heading(angle + TURN / 4) * (params.speed * reach),
          color = rgb(color) * 2.5,
        })
      end
      fx.wait(1.4)
    end
  end
end)

local core = fx.object { name = "core", mesh = mesh.octahedron(), scale = 1.4, color = vec3(4, 3, 6), wireframe = true }
fx.on("step", function() core.rotation = quat.euler(0.4, fx.time % TURN, 0) end)
