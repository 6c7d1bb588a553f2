-- Curves: `math.smoothstep`, `curve`, and `over_life`, which plays them along each particle's leg.
local host = ...

local error, ipairs, type, clamp, max, min, rgb = error, ipairs, type, math.clamp, math.max, math.min, rgb
local abs, vector_abs, TINY = math.abs, vector.abs, vec3(1e-20, 1e-20, 1e-20)
local argument, freeze, refuse, sorted_keys = host.argument, table.freeze, host.refuse, host.sorted_keys

function math.smoothstep(a, b, x)
  if type(a) ~= "number" then refuse("argument 1 of math.smoothstep", "a number", a) end
  if type(b) ~= "number" then refuse("argument 2 of math.smoothstep", "a number", b) end
  if type(x) ~= "number" then refuse("argument 3 of math.smoothstep", "a number", x) end
  if a == b then return x < a and 0 or 1 end
  local t = clamp((x - a) / (b - a), 0, 1)
  return t * t * (3 - 2 * t)
end

---@alias Key Live<number | vec3 | string>

-- Returns the keys' times, for each key a function that gives its value, and whether any of those may change.
local function read_keys(keys)
  if type(keys) ~= "table" then refuse("what curve is given", "a list such as { 0, 1, 0 }", keys) end
  if keys.smooth ~= nil and type(keys.smooth) ~= "boolean" then
    refuse("a curve's smooth", "true or false", keys.smooth)
  end
  if #keys == 0 or #sorted_keys(keys) > #keys + (keys.smooth == nil and 0 or 1) then
    error("curve takes a list of one or more keys, such as { 0, 1, 0 } or { { 0, 1 }, { 0.8, 0 } }", 0)
  end

  local timed = type(keys[1]) == "table"
  local times, values, fixed_type, is_live = {}, {}, nil, false
  for i = 1, #keys do
    local subject, time, value = "key " .. i .. " of the curve", (i - 1) / max(#keys - 1, 1), keys[i]
    if timed then
      if type(value) ~= "table" or #value ~= 2 or type(value[1]) ~= "number" then
        refuse(subject, "a pair of a time and a value, such as { 0.5, 1 }", value)
      end
      time, value = argument("the time of " .. subject, "number", value[1])(), value[2]
      if i > 1 and time < times[i - 1] then error(subject .. " is earlier than the key before it", 0) end
    end

    if type(value) == "string" and value:sub(1, 1) == "#" then value = rgb(value) end
    times[i], values[i] = time, argument(subject, "key", value)
    if type(value) == "function" then
      is_live = true
    else
      fixed_type = fixed_type or type(value)
      if type(value) ~= fixed_type then
        refuse(subject, fixed_type == "number" and "a number like the others" or "a vec3 like the others", value)
      end
    end
  end
  return freeze(times), freeze(values), is_live
end

---@param times number[]
---@param key fun(index: integer): number | vec3
local function straight(times, key)
  return function(t)
    local value = key(1)
    for i = 2, #times do
      local share = (t - times[i - 1]) * (1 / max(times[i] - times[i - 1], 1e-9))
      value = value + (key(i) - value) * min(max(share, 0), 1)
    end
    return value
  end
end

-- The harmonic mean of two slopes, or 0 where they differ in sign. A cubic with such ends never overshoots.
local function gentler(a, b)
  if type(a) == "number" then return (a * abs(b) + abs(a) * b) / (abs(a) + abs(b) + 1e-20) end
  return (a * vector_abs(b) + vector_abs(a) * b) / (vector_abs(a) + vector_abs(b) + TINY)
end

---@param times number[]
---@param key fun(index: integer): number | vec3
local function spline(times, key)
  return function(t)
    local value = key(1)
    local leaving = value * 0
    for i = 2, #times do
      local width, rise = max(times[i] - times[i - 1], 1e-9), key(i) - key(i - 1)
      local arriving = rise * 0
      if times[i + 1] then
        arriving = gentler(rise / width, (key(i + 1) - key(i)) / max(times[i + 1] - times[i], 1e-9))
      end
      local share = min(max((t - times[i - 1]) * (1 / width), 0), 1)
      local a, b = leaving * width, arriving * width
      value = value + (a + (rise * 3 - a * 2 - b + (a + b - rise * 2) * share) * share) * share
      leaving = arriving
    end
    return value
  end
end

---A curve over keys that have been checked, and are plain values.
---@param keys { times: number[], values: (number | vec3)[], smooth: boolean }
local function curve_over(keys)
  local values = keys.values
  local made = (keys.smooth and spline or straight)(keys.times, function(i) return values[i] end)
  host.keys_of[made] = keys
  return made
end
host.curve_over = curve_over

---For a parameter: one function that stands for whichever curve was given last, and the function that takes those.
---@param present fun(t: number): number | vec3 it gives what `first` does
---@param first fun(t: number): number | vec3
function host.lasting_curve(present, first)
  local function lasting(t) return present(t) end
  host.keys_of[lasting] = host.keys_of[first]
  return lasting, function(newer) present, host.keys_of[lasting] = newer, host.keys_of[newer] end
end

---A function of t that runs from key to key, in straight lines unless `smooth` is set, and is level beyond the ends.
---Plain values are spread evenly from 0 to 1; pairs `{ time, value }` choose their own times.
---@param keys Key[] | { [1]: number, [2]: Key }[]
---@return fun(t: number): number | vec3
function curve(keys)
  local times, getters, is_live = read_keys(keys)
  if is_live then return (keys.smooth and spline or straight)(times, function(i) return getters[i]() end) end
  local values = {}
  for i, get in ipairs(getters) do
    values[i] = get()
  end
  return curve_over { times = times, values = freeze(values), smooth = keys.smooth == true }
end
local curve = curve

---For `process`: sets each attribute to its value at the start of the leg times its curve at `progress`.
---@param curves table<string, (fun(t: number): number | vec3) | Key[]> a curve, any function of t, or a curve's keys
function over_life(curves)
  if type(curves) ~= "table" then refuse("what over_life is given", "a table of curves by attribute", curves) end

  local names, factors = freeze(sorted_keys(curves)), {}
  for i, name in ipairs(names) do
    if type(name) ~= "string" then error("over_life takes named curves, as in { size = curve { 0, 1, 0 } }", 0) end
    local factor = curves[name]
    if type(factor) == "table" then factor = curve(factor) end
    if type(factor) ~= "function" then refuse("over_life's " .. name, "a curve or a function of t", factor) end
    factors[i] = factor
    host.keep_start(name)
  end
  freeze(factors)

  local function hook(p)
    for i = 1, #names do
      p[names[i]] = p.from[names[i]] * factors[i](p.progress)
    end
  end
  host.scaled_by[hook] = names
  return host.locate(hook)
end
