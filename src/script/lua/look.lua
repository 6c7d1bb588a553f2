-- `fx.look`: ready functions for `pixel`. Each takes `f.color` and `f.alpha`, so they can be listed in turn.
local host = ...

local type, rgb, vec3, curve = type, rgb, vec3, curve
local abs, clamp, max, smoothstep, simplex = math.abs, math.clamp, math.max, math.smoothstep, noise.simplex
local arguments, image_of, draw = host.arguments, fx.image, math.random

local look = {}
fx.look = look

---A look that needs only an image or a curve may be given just that.
local function named(given, name, is_named)
  if type(given) == "table" and (is_named or given[1] == nil) then return given end
  return { [name] = given }
end

local function progress(p) return p.progress end

---The grey that a paint program shows for a linear colour.
---@param color vec3
local function grey(color)
  local light = color:dot(vec3(0.2126, 0.7152, 0.0722))
  return light > 0.0031308 and 1.055 * light ^ (1 / 2.4) - 0.055 or 12.92 * light
end

---Eats the particle away along a pattern, with a glowing edge.
function look.dissolve(given)
  local a = arguments("fx.look.dissolve", given, {
    amount = { "number", progress },
    image = { "picture" },
    scale = { "positive", 3 },
    edge = { "amount", 0.1 },
    color = { "color", vec3(6, 1.6, 0.3) },
  })
  local image = a.image and image_of(a.image())
  return function(p, f)
    local level
    if image then
      level = grey((image:at(f.uv.x, f.uv.y)))
    else
      local point = f.uv * a.scale(p, f) + vec3(0, 0, 100 * draw())
      level = clamp(0.5 + 0.45 * simplex(point) + 0.15 * simplex(point * 2.7), 0, 1)
    end
    -- The edge starts below every level, and ends above them all.
    local edge = a.edge(p, f) + 0.01
    local above = level - a.amount(p, f) * (1 + edge) + edge
    return a.color(p, f):lerp(f.color, smoothstep(0, edge, above)), f.alpha * smoothstep(0, 0.01, above)
  end
end

---Tints and masks with an image that slides as the particle ages.
function look.scroll(given)
  local a = arguments("fx.look.scroll", named(given, "image", true), {
    image = { "picture", required = true },
    speed = { "vector", vec3(1, 0, 0) },
    scale = { "size", 1 },
  })
  local image = image_of(a.image(), { wrap = true })
  return function(p, f)
    local at = f.uv * a.scale(p, f) - a.speed(p, f) * p.age
    local color, alpha = image:at(at.x, at.y)
    return f.color * color, f.alpha * alpha
  end
end

---Adds light where a surface turns away from the camera.
function look.rim(given)
  local a = arguments("fx.look.rim", given, {
    color = { "color", rgb("#6cf") * 2 },
    power = { "positive", 3 },
    hollow = { "flag", false },
  })
  return function(p, f)
    local rim = max(1 - abs(f.normal:dot(f.view)), 0) ^ a.power(p, f)
    return f.color + a.color(p, f) * rim, f.alpha * (a.hollow(p, f) and rim or 1)
  end
end

---Colours each grey, of an image or of what is drawn so far, from a curve.
function look.ramp(given)
  given = table.clone(named(given, "colors"))
  if type(given.colors) == "table" then given.colors = curve(given.colors) end
  local a = arguments("fx.look.ramp", given, { colors = { "callback" }, image = { "picture" } })
  if not a.colors then host.refuse("fx.look.ramp's colors", 'a curve such as { "#000", "#f80" }', nil) end
  local image = a.image and image_of(a.image())
  return function(_, f)
    if not image then return a.colors(grey(f.color)), f.alpha end
    local color, alpha = image:at(f.uv.x, f.uv.y)
    return a.colors(grey(color)) * f.color, f.alpha * alpha
  end
end

---Takes the grey of an image, or of the particle's own, as its opacity.
function look.opacity(given)
  local a = arguments("fx.look.opacity", named(given, "image", true), { image = { "picture" } })
  local image = a.image and image_of(a.image())
  return function(p, f)
    if image then return f.color, f.alpha * grey((image:at(f.uv.x, f.uv.y))) end
    -- The particle's colour has tinted its image.
    local light = f.color:length() / max(p.color:length(), 1e-6)
    return p.color, f.alpha * grey(vec3(light, light, light))
  end
end
