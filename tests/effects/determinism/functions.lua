-- Each function that a hook can call, on ordinary numbers and on those at which processors and libraries disagree.
-- Every result is summed into `total`, so that all six steps count.

local params = fx.params {
  family = { "arithmetic", choices = { "arithmetic", "elementary", "in_f64", "uniform", "library", "bits" } },
}

local EDGES = { 0, -0, 0.5, -0.5, 1, -1, 2.5, -7, 1e-30, 1e9, -3e9, 1e19, 3e38, math.huge, -math.huge, 0 / 0 }

local function each_of(library, names)
  local functions = {}
  for name in names:gmatch "%S+" do functions[#functions + 1] = library[name] end
  return functions
end

local function joined(first, second) return table.move(second, 1, #second, #first + 1, first) end

local function of_one(functions)
  for i, f in ipairs(functions) do functions[i] = function(x) return (f(x)) end end
  return functions
end

local function elementary()
  return joined(of_one(each_of(math, "sin cos tan asin acos atan sinh cosh tanh exp log log10 sqrt")), {
    math.atan2, math.pow, function(x, y) return math.log(x, y) end,
  })
end

local function wrapped(functions, wrap)
  for i, f in ipairs(functions) do functions[i] = function(x, y, p) return wrap(f, x, y, p) end end
  return functions
end

local function turned(q) return (q * vec3(1, 2, 3)):dot(vec3(3, 5, 7)) end

local families = {}

function families.arithmetic()
  return joined(of_one(each_of(math, "abs floor ceil round sign deg rad")), {
    function(x, y) return x * y + x / y - y end,
    function(x, y) return x % y end,
    function(x, y) return math.fmod(x, y) end,
    function(x, y) return math.min(x, y) end,
    function(x, y) return math.max(x, y) end,
    function(x, y) return math.lerp(x, y, 0.3) end,
    function(x, y) return math.smoothstep(-1, y, x) end,
    function(x) return math.clamp(x, -1, 2) end,
  })
end

function families.elementary()
  return wrapped(elementary(), function(f, x, y) return f(x, y) end)
end

-- A loop that builds up a number keeps it in f64, where the sine of a huge angle is the system's own.
function families.in_f64()
  return wrapped(elementary(), function(f, x, y, p)
    local sum = 0
    for turn = 1, p.id % 3 + 1 do sum = sum + f(math.clamp(x, -1e9, 1e9) + turn / 7, y) end
    return sum
  end)
end

function families.uniform()
  return wrapped(elementary(), function(f, x) return x * f(fx.time * 7, 1.7) end)
end

function families.library()
  local functions = of_one(each_of(ease, "sine_in expo_out elastic_in_out back_in bounce_out circ_in"))
  return joined(functions, {
    function(x, y) return noise.perlin(x, y) end,
    function(x, y) return noise.simplex(vec3(x, y, 1)) + noise.simplex4(vec3(x, 1, 2), y) end,
    function(x, y) return noise.curl(vec3(x, y, 1)):length() end,
    function(x, y) return vec3(x, y, 1):normalize():cross(vec3(1, y, x)):distance(vec3(y, 0, 1)) end,
    function(x, y) return turned(quat.euler(x, y, 1):slerp(quat.axis_angle(vec3(1, x, 2), y), 0.3)) end,
    function(x, y) return turned(quat.look(vec3(x, y, 1)):inverse()) end,
    function(x, y) return hsv(x, 0.5, y):dot(rgb(x, y, 0.5)) end,
    function() return random.normal() + random.on_sphere():dot(random.in_sphere()) + turned(random.rotation()) end,
  })
end

-- Luau itself differs among processors in what these make of a number past 2^63, or of NaN as a count.
function families.bits()
  return wrapped(each_of(bit32, "band bor bxor lshift rshift arshift lrotate"), function(f, x, y)
    return f(math.clamp(x * 1000, -1e12, 1e12), y == y and math.clamp(y, -40, 40) or 0) % 65521
  end)
end

for i, f in ipairs(families[params.family]()) do
  fx.emitter {
    name = params.family .. i,
    bursts = { { count = 512 } },
    attributes = { x = 0, y = 0, total = 0 },
    init = function(p)
      local is_edge = p.id <= #EDGES * #EDGES
      p.x = is_edge and EDGES[p.id % #EDGES + 1] or random.between(-1, 1) * (p.id % 2 == 0 and 1 or 80)
      p.y = is_edge and EDGES[math.floor(p.id / #EDGES) % #EDGES + 1] or random.between(-4, 4)
    end,
    process = function(p) p.total = p.total + f(p.x, p.y, p) end,
  }
end
