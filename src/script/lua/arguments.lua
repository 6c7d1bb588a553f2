-- Checks the arguments of the library's behaviours.
--
-- Each becomes a function that gives its present value, so a hook need not care whether the script
-- wrote `radius = 2` or `radius = function() ... end`. In a compiled hook the call costs nothing.
local host = ...

local error, pairs, tostring, type, typeof = error, pairs, tostring, type, typeof
local abs, huge, concat, sort = math.abs, math.huge, table.concat, table.sort
local between, rgb, vec3 = random.between, rgb, vec3

---A value, or a function that gives its present value.
---@alias Live<T> T | fun(): T

---What an argument may be. `accepts` also runs inside hooks, on what a function returns.
---@class Sort
---@field wanted string ends the sentence "... must be"
---@field accepts fun(value: any): boolean
---@field class? string what `typeof` must give, which can be asked only outside hooks
---@field convert? fun(value: any): any gives the one form that hooks deal with

local function is_number(value) return type(value) == "number" and abs(value) < huge end

local function is_amount(value) return is_number(value) and value >= 0 end

local function is_positive(value) return is_number(value) and value > 0 end

local function is_vector(value)
  return type(value) == "vector" and is_number(value.x + value.y + value.z)
end

---`vector` at a length of 1, or +y if it has no length.
local function unit(vector)
  if vector:dot(vector) > 1e-30 then return vector:normalize() end
  return vec3(0, 1, 0)
end
host.unit = unit

---@type table<string, Sort>
local sorts = {
  number = { wanted = "a finite number", accepts = is_number },
  amount = { wanted = "a finite number, 0 or more", accepts = is_amount },
  positive = { wanted = "a finite number above 0", accepts = is_positive },
  vector = { wanted = "a finite vec3", accepts = is_vector },
  flag = { wanted = "true or false", accepts = function(value) return type(value) == "boolean" end },
  direction = { wanted = "a finite vec3", accepts = is_vector, convert = unit },

  image = {
    wanted = 'an image, such as fx.text("word")',
    accepts = function(value) return typeof(value) == "image" end,
  },

  picture = {
    wanted = "an image, or the path of one",
    accepts = function(value) return type(value) == "string" or typeof(value) == "image" end,
  },

  color = {
    wanted = 'a vec3 or a hex colour such as "#ff8800"',
    accepts = function(value) return type(value) == "string" or is_vector(value) end,
    convert = function(value) return type(value) == "string" and rgb(value) or value end,
  },

  mesh = {
    wanted = "a mesh, such as mesh.torus()",
    accepts = function(value) return type(value) == "userdata" end,
    class = "mesh",
  },

  rotation = {
    wanted = "a rotation, such as quat.euler(0, 1, 0)",
    accepts = function(value) return typeof(value) == "quat" and is_number(value.x + value.y + value.z + value.w) end,
  },

  size = {
    wanted = "a number or a vec3, 0 or more",
    accepts = function(value)
      return is_amount(value) or is_vector(value) and value.x >= 0 and value.y >= 0 and value.z >= 0
    end,
    convert = function(value) return vec3(1, 1, 1) * value end,
  },

  emitter = {
    wanted = "an emitter",
    accepts = function(value) return typeof(value) == "emitter" end,
  },

  pull = {
    wanted = "a finite number or vec3",
    accepts = function(value) return is_number(value) or is_vector(value) end,
    convert = function(value) return type(value) == "number" and vec3(0, -value, 0) or value end,
  },

  range = {
    wanted = "a number, or a range such as { 2, 5 }",
    accepts = function(value)
      return is_number(value) or type(value) == "table" and #value == 2 and is_number(value[1]) and is_number(value[2])
    end,
    convert = function(value) return type(value) == "table" and between(value[1], value[2]) or value end,
  },

  key = {
    wanted = "a finite number, a vec3 or a colour",
    accepts = function(value) return is_number(value) or is_vector(value) end,
  },
}

local function describe(value)
  local kind = typeof(value)
  if kind == "string" then return 'the string "' .. value .. '"' end
  if kind == "vector" then return "vec3(" .. tostring(value) .. ")" end
  if kind == "nil" or kind == "number" or kind == "boolean" then return tostring(value) end
  return (kind:find("^[eio]") and "an " or "a ") .. kind
end

---Raises an error that says what was wanted and what came.
function host.refuse(subject, wanted, value)
  error(subject .. " must be " .. wanted .. ", not " .. describe(value), 0)
end

---The keys of a table, in an order that is the same on every run.
function host.sorted_keys(fields)
  local keys = {}
  for key in pairs(fields) do
    keys[#keys + 1] = key
  end
  sort(keys, function(a, b) return tostring(a) < tostring(b) end)
  return keys
end

local function subject_of(owner, name) return name and owner .. "'s " .. name or owner end

-- A variable that is assigned only once, or a frozen table, need not be watched for changes.
local function getter(owner, name, rules, given)
  local accepts = rules.accepts
  if type(given) ~= "function" then
    if not accepts(given) or rules.class and typeof(given) ~= rules.class then
      host.refuse(subject_of(owner, name), rules.wanted, given)
    end
    return function() return given end
  end
  local complaint = subject_of(owner, name) .. " is a function, which must return " .. rules.wanted
  return function(...)
    local value = given(...)
    if not accepts(value) then error(complaint, 0) end
    return value
  end
end

---Checks one argument, and returns a function that gives its present value. That passes on what
---it is given, so an argument may be a function of the particle.
---@param subject string names it in errors
---@param sort_name string a key of `sorts`
---@param name? string which argument of `subject` it is
---@return fun(...): any
function host.argument(subject, sort_name, given, name)
  local rules = sorts[sort_name]
  local present, convert = getter(subject, name, rules, given), rules.convert
  if not convert then return present end
  return function(...) return convert(present(...)) end
end
local argument = host.argument

local function refuse_name(owner, name, declared)
  local names = host.sorted_keys(declared)
  if type(name) ~= "string" then error(owner .. " takes named arguments: " .. concat(names, ", "), 0) end
  error(host.unknown_name(owner .. " argument", name, names), 0)
end

---Checks a table of named arguments against `declared`, whose entries are `{ sort, default }`.
---One that is left out and has no default stays nil. One of the sort "callback" is kept as it is.
---@param owner string the behaviour's name
---@return table<string, function>
function host.arguments(owner, given, declared)
  if given == nil then given = {} end
  if type(given) ~= "table" then host.refuse("what " .. owner .. " is given", "a table of named arguments", given) end
  for name in pairs(given) do
    if not declared[name] then refuse_name(owner, name, declared) end
  end

  local arguments = {}
  for name, rules in pairs(declared) do
    local sort_name, value = rules[1], given[name]
    if value == nil then value = rules[2] end
    if sort_name == "callback" then
      if value ~= nil and type(value) ~= "function" then host.refuse(subject_of(owner, name), "a function", value) end
      arguments[name] = value
    elseif value ~= nil or rules.required then
      arguments[name] = argument(owner, sort_name, value, name)
    end
  end
  return arguments
end
