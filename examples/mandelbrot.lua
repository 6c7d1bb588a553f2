-- The Mandelbrot set, with a particle for each point. The view drifts into the valley of seahorses and
-- out again, and every point is worked out afresh in each step. Change the colours, and save.

local params = fx.params {
  side = { 200, min = 20, max = 1000, step = 1, doc = "Points along each side" },
  turns = { 3000, min = 10, max = 10000, step = 1, doc = "After this many, a point counts as inside" },
}

fx.scene { background = "#000000", camera = { position = vec3(0, 0, 12), target = vec3(0, 0, 0) } }

local CENTRE_X, CENTRE_Y = -0.743643887, 0.131825904
local WIDTH = 9

local function escape(cx, cy)
  local x, y, n = 0, 0, 0
  while x * x + y * y <= 256 and n < params.turns do
    x, y = x * x - y * y + cx, 2 * x * y + cy
    n = n + 1
  end
  return n, x * x + y * y
end

fx.emitter {
  name = "points",
  bursts = { { count = params.side * params.side } },
  sprite = "disc",

  init = function(p)
    local column, row = p.id % params.side, p.id // params.side % params.side
    p.position = (vec3(column + 0.5, row + 0.5, 0) / params.side - vec3(0.5, 0.5, 0)) * WIDTH
    p.size = 1.6 * WIDTH / params.side
    p.lifetime = math.huge
  end,

  process = function(p)
    local zoom = math.exp(-7.5 - 1.5 * math.sin(fx.time / 5))
    local n, size = escape(CENTRE_X + p.position.x * zoom, CENTRE_Y + p.position.y * zoom)
    if n == params.turns then
      p.color = vec3(0, 0, 0)
    else
      -- How far the point overshot takes the steps out of the colours.
      local depth = math.log(n + 4 - math.log(math.log(size), 2))
      p.color = hsv(0.1 + depth / 2, 0.7, 0.55 + 0.45 * math.sin(depth * 7))
    end
  end,
}
