-- Curves: `math.smoothstep`, `curve`, and `over_life`, which plays them along each particle's leg.
local host = ...

local error, ipairs, type, clamp, max, min, rgb = error, ipairs, type, math.clamp, math.max, math.min, rgb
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

-- Returns the keys' times, and for each key a function that gives its value.
local function read_keys(keys)
  if type(keys) ~= "table" then refuse("what curve is given", "a list such as { 0, 1, 0 }", keys) end
  if #keys == 0 or #sorted_keys(keys) > #keys then
    error("curve takes a list of one or more keys, such as { 0, 1, 0 } or { { 0, 1 }, { 0.8, 0 } }", 0)
  end

  local timed = type(keys[1]) == "table"
  local times, values, fixed_type = {}, {}, nil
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
    if type(value) ~= "function" then
      fixed_type = fixed_type or type(value)
      if type(value) ~= fixed_type then
        refuse(subject, fixed_type == "number" and "a number like the others" or "a vec3 like the others", value)
      end
    end
  end
  return freeze(times), freeze(values)
end

---A function of t that runs in straight lines from key to key, and is level beyond the ends.
---Plain values are spread evenly from 0 to 1; pairs `{ time, value }` choose their own times.
---@param keys Key[] | { [1]: number, [2]: Key }[]
---@return fun(t: number): number | vec3
function curve(keys)
  local times, values = read_keys(keys)
  return function(t)
    local value = values[1]()
    for i = 2, #times do
      local share = (t - times[i - 1]) * (1 / max(times[i] - times[i - 1], 1e-9))
      value = value + (values[i]() - value) * min(max(share, 0), 1)
    end
    return value
  end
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
