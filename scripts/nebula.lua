-- Glowing gas pours from the pointer and is folded into veils by curl noise, which stirs without
-- ever bunching it up. Until the mouse moves, the source wanders by itself.

local params = fx.params {
  rate = { 36000, min = 1000, max = 300000, doc = "Motes a second" },
  stir = { 0.75, min = 0, max = 2, doc = "How fast the gas is carried" },
  frequency = { 0.13, min = 0.02, max = 0.6, doc = "Higher makes smaller folds" },
  hot = { "#ffb070", doc = "The colour of new gas" },
  warm = { "#f0389c", doc = "Of older gas" },
  cold = { "#2f7bff", doc = "Of the oldest" },
}

fx.scene { background = "#020209", camera = { position = vec3(0, 0, 14), target = vec3(0, 0, 0) } }

local function live(name)
  return function() return params[name] end
end

local gas = fx.emitter {
  name = "gas",
  rate = params.rate,
  blend = "add",
  kinds = {
    fx.kind { name = "mote", weight = 220, init = { size = 0.08, alpha = 0.6 } },
    fx.kind {
      name = "haze",
      weight = 1,
      sprite = "smoke",
      init = { size = { 1.5, 4 }, alpha = 0.02, angle = { 0, 6.3 } },
    },
  },
  init = { lifetime = { 4, 7 }, shape.ring { radius = 1.3, axis = vec3(1, 0.2, 0.4) }, shape.sphere { radius = 0.04 } },
  process = {
    function(p)
      -- The noise slides round a circle, so that it never strays beyond the precision of f32.
      local drift = vec3(math.cos(fx.time / 200), math.sin(fx.time / 200), 0) * 20
      local at = p.position * params.frequency + drift
      p.velocity = (noise.curl(at) + noise.curl(at * 2.7) * 0.3) * params.stir
    end,
    over_life {
      color = curve { { 0, live "hot" }, { 0.3, live "warm" }, { 0.65, live "cold" } },
      alpha = curve { { 0, 0 }, { 0.08, 1 }, { 0.7, 1 }, { 1, 0 } },
    },
  },
}

local function source()
  local mouse = fx.input.mouse
  if mouse.x ~= 0.5 or mouse.y ~= 0.5 then return fx.input.pointer end
  return vec3(5 * math.sin(fx.time * 0.9), 1.5 * math.sin(fx.time * 1.3), 0)
end

fx.on("step", function(dt)
  gas.position = gas.position:lerp(source(), 1 - math.exp(-8 * dt))
end)

fx.emitter {
  name = "stars",
  bursts = { { time = 0, count = 4000 } },
  sprite = "spark",
  blend = "add",
  init = {
    lifetime = math.huge,
    color = { "#9db8ff", "#ffe6c0" },
    shape.sphere { radius = 50, surface = true },
    function(p) p.size = 0.2 + 1.4 * math.random() ^ 20 end,
  },
}
