-- All nine hooks at work. Polygons leave the pointer, cross the centre line and settle on a
-- parabola. Move the mouse from side to side to change their shape and fill the cup.

local params = fx.params {
  rate = { 70, min = 0, max = 1000, doc = "Polygons a second" },
  lifetime = { 4, min = 0.5, max = 10, doc = "Seconds for each journey" },
  easing = { "elastic", choices = { "linear", "elastic" }, doc = "How a polygon travels" },
  throw = { 3, min = 0, max = 6, doc = "How many times as far from the centre line it lands" },
  base = { 0.3, min = 0, max = 1, doc = "The height of the cup's bottom, as a share of the view" },
  curvature = { 0.14, min = 0, max = 1, doc = "How steep the cup's sides are" },
  swirl = { 0, min = 0, max = 3, doc = "The radius of the loops on the way" },
  go_home = { false, doc = "Send each polygon back to where it began" },
}

local DISTANCE, FOV, TURN = 16, math.rad(45), 2 * math.pi
local VIEW_HEIGHT = 2 * DISTANCE * math.tan(FOV / 2)

fx.scene { background = "#090b16", camera = { position = vec3(0, 0, DISTANCE), target = vec3(0, 0, 0), fov = FOV } }

-- The mouse's x and the point under it. Until the mouse moves, a sweeping point stands in.
local function hand()
  local mouse = fx.input.mouse
  if mouse.x ~= 0.5 or mouse.y ~= 0.5 then return mouse.x, fx.input.pointer end
  local sweep = math.asin(math.sin(fx.time * 3)) / (math.pi / 2)
  return (sweep + 1) / 2, vec3(2.4 * sweep, 1, 0)
end

local function polygon(name, sides, hue)
  return fx.kind {
    name = name,
    mesh = mesh.polygon(sides),
    init = function(p)
      p.alpha = 1
      p.scale = vec3(random.between(1, 3), random.between(1, 3), 1)
    end,
    target = function(p)
      return { alpha = 0, scale = vec3(p.scale.x / 3, p.scale.y / 3, 1) }
    end,
    process = function(p)
      p.color = hsv(hue + 0.08 * p.progress, 0.75, 0.7)
    end,
    -- It has shrunk and faded; if it is going home, it must be seen again.
    complete = function(p)
      p.alpha, p.scale = 1, p.from.scale
    end,
  }
end

local kinds = {
  polygon("triangle", 3, 0.98),
  polygon("square", 4, 0.88),
  polygon("hexagon", 6, 0.76),
  polygon("octagon", 8, 0.66),
  polygon("dodecagon", 12, 0.57),
  polygon("hexadecagon", 16, 0.48),
  polygon("circle", 48, 0.36),
}

fx.emitter {
  name = "cup",
  kinds = kinds,
  rate = params.rate,
  ease = params.easing == "elastic" and "elastic_out" or "linear",
  attributes = { home = vec3(0, 0, 0) },
  blend = "add",
  lit = false,

  select = function()
    local across = hand()
    return math.clamp(math.floor(across * #kinds) + 1, 1, #kinds)
  end,

  init = function(p)
    local _, point = hand()
    p.position, p.home = point, point
    p.angle = random.between(0, TURN)
    p.size, p.lifetime = 0.36, params.lifetime
  end,

  target = function(p)
    local x = -params.throw * p.home.x
    local y = (params.base - 0.5) * VIEW_HEIGHT + params.curvature * x * x
    return { position = p.leg == 1 and vec3(x, y, 0) or p.home, angle = p.angle + random.between(0, TURN) }
  end,

  -- The loops open and close again, so the ends of the journey stay where they are.
  process = function(p)
    local turn = p.from.angle + 2 * TURN * p.progress
    local radius = params.swirl * math.sin(math.pi * p.progress)
    p.position = p.position + vec3(math.cos(turn), math.sin(turn), 0) * radius
  end,

  complete = function(p)
    if params.go_home and p.leg == 1 then p:restart() end
  end,
}
