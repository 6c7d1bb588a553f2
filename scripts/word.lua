-- A word made of sparks, which a gust scatters and which re-forms as the next. Each journey is a leg:
-- `target` picks a point in the next word's letters. A held mouse button parts them.

local params = fx.params {
  sparks = { 90000, min = 1000, max = 1000000, step = 1000, doc = "How many" },
  seconds = { 4.5, min = 2, max = 10, doc = "For each word" },
  scatter = { 1.6, min = 0, max = 4, doc = "How far the gust carries them" },
}

fx.scene {
  background = "#05040c",
  reload = "restart",
  camera = { position = vec3(0, 0, 15), target = vec3(0, 0, 0) },
}

local words = { fx.text("Ennead"), fx.text("scatter"), fx.text("gather") }
local palette = curve { "#ff3d6e", "#ff9a3c", "#ffe08a", "#3fd8ff", "#7a5cff" }

-- A place in the letters of a leg's word, and a colour by how far along it is.
local function letter(leg)
  local point = words[leg % #words + 1]:sample() * 4.4
  return {
    position = point + vec3(0, 0, random.between(-0.08, 0.08)),
    color = palette(point.x / 16 + point.y / 14 + 0.5),
  }
end

fx.emitter {
  name = "sparks",
  bursts = { { time = 0, count = params.sparks } },
  blend = "add",
  attributes = { lightness = 1 },
  init = {
    { lifetime = params.seconds, size = { 0.05, 0.11 }, lightness = { 0.3, 1.5 } },
    function() return letter(0) end,
  },

  target = function(p) return letter(p.leg) end,

  -- The gust crosses from left to right, with a ragged front.
  process = function(p)
    local home = p.from.position
    local delay = 0.4 + math.clamp(home.x, -8, 8) * 0.018 + noise.simplex(home * 0.5) * 0.025
    local eased = ease.sine_in_out(math.clamp((p.progress - delay) / 0.43, 0, 1))
    local flight = 4 * eased * (1 - eased)
    local place = home:lerp(p.to.position, eased ^ 3)
    local swirl = noise.curl(home * 0.16 + vec3(0, p.leg, eased * 0.6))
    place = place + (swirl + vec3(0.5, 0.2, 0)) * (flight * p.lightness * params.scatter)
    place = place + noise.curl(place * 0.45) * (flight * 0.12 * params.scatter)

    local away = place - fx.input.pointer
    local push = fx.input.down("mouse_left") and 1.5 * math.exp(-away:dot(away) / 3) or 0
    p.position = place + away:normalize() * push
    p.color = p.from.color:lerp(p.to.color, eased) * (0.55 + 0.5 * flight)
  end,

  complete = function(p) p:restart() end,
}
