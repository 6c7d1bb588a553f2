-- A map of large cities from cities.csv, with travellers between them. Edit a row there, and save.

local cities = fx.data("cities.csv")

local TINTS = {
  Asia = "#ff9a3c", Europe = "#58a6ff", Africa = "#ffd84a", Oceania = "#b98cff",
  ["North America"] = "#ff5c8a", ["South America"] = "#3fe0a8",
}

fx.scene {
  background = "#03050d",
  reload = "restart",
  prewarm = 4,
  camera = { position = vec3(0, 10.5, 9.5), target = vec3(0, 0, 0.3) },
}

local function place(at) return vec3((at.lon - 20) / 20, 0, (12 - at.lat) / 16) end
local function tint(city) return rgb(TINTS[city.region] or "#ffffff") end

-- A dot for every two and a half degrees, lit by the cities near it.
fx.emitter {
  name = "ground",
  sprite = "disc",
  blend = "add",
  bursts = { { count = 136 * 52 } },
  init = function(p)
    p.position = place { lon = (p.index - 1) % 136 * 2.5 - 147, lat = (p.index - 1) // 136 * 2.5 - 52 }
    local light = vec3(0.004, 0.007, 0.02)
    for _, city in ipairs(cities) do
      light = light + tint(city) * (0.1 * math.exp(-(place(city):distance(p.position) / 0.4) ^ 2))
    end
    p.color, p.size, p.lifetime = light, 0.07, math.huge
  end,
}

-- A bar for each city, as high as it is populous.
fx.emitter {
  name = "bars",
  mesh = mesh.cylinder(),
  lit = false,
  bursts = { { count = #cities } },
  init = function(p)
    local city = cities[p.index]
    local height = city.millions / 20
    p.position, p.scale = place(city) + vec3(0, height / 2, 0), vec3(0.05, height, 0.05)
    p.color, p.size, p.lifetime = tint(city) * 2.5, 1, math.huge
  end,
}

fx.emitter {
  name = "travellers",
  rate = 45,
  blend = "add",
  trail = { seconds = 0.9, width = 0.016 },
  attributes = { home = 1, goal = 1 },
  init = function(p)
    p.home, p.goal = math.random(#cities), math.random(#cities)
    p.position, p.color = place(cities[p.home]), tint(cities[p.home]) * 1.5
    p.size, p.lifetime = 0.1, 1.5 + p.position:distance(place(cities[p.goal])) / 3
  end,
  process = function(p)
    local home, goal, arch = place(cities[p.home]), place(cities[p.goal]), math.sin(p.progress * math.pi)
    p.position = home:lerp(goal, p.progress) + vec3(0, arch * home:distance(goal) / 4, 0)
    p.alpha = math.min(arch * 3, 1)
  end,
}
