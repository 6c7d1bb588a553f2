-- A flower that music draws. Each outline is the spectrum of one moment, mirrored round a circle, and spreads outward.

local music = fx.audio("pulse.ogg", { loop = true })

local params = fx.params {
  reach = { 2.4, min = 0, max = 6, doc = "How far a loud note pushes the outline" },
  petals = { 6, min = 1, max = 12, step = 1, doc = "How often the spectrum goes round" },
  points = { 3000, min = 200, max = 12000, step = 100, doc = "In each outline" },
  octaves = { range = { 0, 8 }, min = 0, max = 8.5, doc = "What is drawn, counted from 45 Hz" },
  tint = { curve { "#ff6a1e", "#ff2882", "#6446ff", "#1ee6ff" }, doc = "From low notes to high" },
  fade = { curve { { 0, 1 }, { 0.25, 0.5 }, { 1, 0 }, smooth = true }, doc = "An outline's light over its life" },
  core = { "#ffa064", intensity = 5, doc = "The colour of the heart and its sparks" },
  heart = { vec3(0, 0, 0), handle = true, doc = "Where it all comes from" },
}

local TURN, BANDS = 2 * math.pi, 4

fx.scene { background = "#04020c", bloom = 0.9, camera = { position = vec3(0, -3.5, 15), target = vec3(0, 0, 0) } }

local function around(angle) return vec3(math.cos(angle), math.sin(angle), 0) end

-- From 0 to about 1. High notes hold far less power than low ones, so they are raised.
local function loudness(band)
  local octave = math.lerp(params.octaves[1], params.octaves[2], band / BANDS)
  local low = 45 * 2 ^ octave
  return math.min(math.sqrt(music:band(low / 1.5, low * 2) * 2.4 * 1.2 ^ octave), 1.2)
end

local function kick() return music:band(30, 90) end

fx.emitter {
  name = "outlines",
  bursts = { { count = params.points, every = 1 / 16 } },
  blend = "add",
  init = function(p)
    local turns = p.id % params.points / params.points
    local share = math.abs(2 * (turns * params.petals % 1) - 1)
    local band = math.floor(share * BANDS)
    local level = math.lerp(loudness(band), loudness(band + 1), math.smoothstep(band, band + 1, share * BANDS))
    local out = around(TURN * (turns + 0.25))
    p.position = params.heart + out * (0.7 + params.reach * level)
    p.velocity = out * (3 + 1.5 * level) + vec3(0, 0, 2 * level)
    p.color, p.size, p.lifetime = params.tint(share) * (0.5 + 5 * level * level), 0.085, 2
  end,
  process = { force.drag(0.3), over_life { alpha = params.fade } },
}

fx.emitter {
  name = "heart",
  blend = "add",
  process = function(p)
    p.position, p.size, p.color = params.heart, 1.3 + 4 * kick(), params.core * (0.3 + 2 * kick())
  end,
}:emit(1, { lifetime = math.huge })

local sparks = fx.emitter {
  name = "sparks",
  blend = "add",
  sprite = "spark",
  stretch = 0.05,
  init = function(p)
    p.position, p.velocity = params.heart, around(random.between(0, TURN)) * random.between(5, 22)
    p.color, p.size, p.lifetime = params.core, 0.05, random.between(0.3, 0.9)
  end,
  process = { force.drag(2), over_life { alpha = { 1, 0 } } },
}

-- A kick is over only once it has fallen well below where it began.
local was_loud = false
fx.on("step", function()
  local is_loud = kick() > (was_loud and 0.08 or 0.2)
  if is_loud and not was_loud then sparks:emit(90) end
  was_loud = is_loud
end)
