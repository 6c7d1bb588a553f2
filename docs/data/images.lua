-- The images beside this file, which ../pictures.sh renders one at a time.
fx.scene { bloom = 0, camera = { position = vec3(0, 0, 1), height = 1 } }

local function square(name, pixel)
  fx.emitter { name = name, init = { lifetime = math.huge }, pixel = pixel }:emit(1)
end

-- Two circles in four dimensions make noise that repeats both ways.
square("cloud", function(_, f)
  local u, v, level = 2 * math.pi * f.uv.x, 2 * math.pi * f.uv.y, 0.5
  for octave = 0, 3 do
    local radius = 0.4 * 2 ^ octave
    local point = vec3(math.cos(u), math.sin(u), math.cos(v)) * radius
    level = level + 0.5 * noise.simplex4(point, math.sin(v) * radius) / 2 ^ octave
  end
  return rgb(level, level, level), 1
end)

square("checker", function(_, f)
  return (f.uv.x * 8 // 1 + f.uv.y * 8 // 1) % 2 == 0 and "#b8c0d0" or "#384058", 1
end)

local heat = curve { "#303038", "#e04010", "#ffc040", "#ffffff" }

square("burst", function(p, f)
  local offset = (f.uv - vec3(0.5, 0.5, 0)) * 2
  local inside = 0.8 * p.age ^ 0.3 - offset:length() + 0.12 * noise.simplex(offset * 3 + vec3(0, 0, p.age))
  return heat(1.6 * inside + 0.6 - 1.3 * p.age), math.smoothstep(0, 0.05 + 0.6 * p.age, inside) * (1.1 - p.age)
end)
