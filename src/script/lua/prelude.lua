-- The parts of the sandbox that are simplest in Lua. `host` holds their Rust halves.
local host = ...

local error, select, setmetatable, tostring, type, xpcall = error, select, setmetatable, tostring, type, xpcall
local concat, getmetatable, running, yield = table.concat, getmetatable, coroutine.running, coroutine.yield
local advance, on_error = host.advance, host.on_error

-- A vector's parts are f32, which `tostring` would give as 1.100000023841858 for 1.1.
local function shown(value)
  if type(value) ~= "vector" then return tostring(value) end
  return concat({ host.shortest(value.x), host.shortest(value.y), host.shortest(value.z) }, ", ")
end

function print(...)
  local parts = { ... }
  for i = 1, select("#", ...) do
    parts[i] = shown(parts[i])
  end
  host.print(concat(parts, "\t"))
end

-- Errors raised by Rust reach the script as plain strings, like any other.
local function plain(ok, ...)
  if ok then return true, ... end
  return false, host.error_text(...)
end
local raw_pcall, raw_resume = pcall, coroutine.resume
function pcall(...) return plain(raw_pcall(...)) end
function coroutine.resume(...) return plain(raw_resume(...)) end
function _G.xpcall(work, handler, ...)
  return xpcall(work, function(cause) return handler(host.error_text(cause)) end, ...)
end

-- While the script loads, a table of parameters is empty, so that each read can be noted.
local raw_pairs = pairs
local function revealing_pairs(values)
  if getmetatable(values) == "parameters" then host.reveal(values) end
  return raw_pairs(values)
end

-- A few built-ins cannot be interrupted, so the work that one call may do is bounded here.
local raw_move, raw_sort, raw_find, raw_split = table.move, table.sort, string.find, string.split

function table.move(from, first, last, ...)
  if (tonumber(last) or 0) - (tonumber(first) or 0) > 2 ^ 25 then
    host.too_long("table.move")
  end
  return raw_move(from, first, last, ...)
end

local function less(a, b) return a < b end
function table.sort(list, before) return raw_sort(list, before or less) end

local function effort(text, part)
  return type(text) == "string" and type(part) == "string" and #text * #part or 0
end

function string.find(text, pattern, start, is_plain)
  if effort(text, pattern) > 2 ^ 28 and (is_plain or not raw_find(pattern, "[%^%$%*%+%?%.%(%[%%%-]")) then
    return host.find(text, pattern, start)
  end
  return raw_find(text, pattern, start, is_plain)
end

function string.split(text, separator)
  if effort(text, separator) > 2 ^ 33 then host.too_long("string.split") end
  return raw_split(text, separator)
end

-- Modules, and the old names that those written for Lua 5.1 may use.
math.mod, string.gfind = math.fmod, string.gmatch
local STANDARD = { "bit32", "buffer", "coroutine", "math", "os", "string", "table", "utf8", "vector" }
local clone, find, freeze, gmatch, match = table.clone, table.find, table.freeze, string.gmatch, string.match
local ipairs, is_frozen, rawget, rawset, setfenv = ipairs, table.isfrozen, rawget, rawset, setfenv

local function add_modules(globals)
  local loaded, preload, modules, loading = {}, {}, {}, {}
  for _, name in ipairs(STANDARD) do
    loaded[name] = globals[name]
  end
  globals.package = { loaded = loaded, preload = preload, path = "", config = "/\n;\n?\n!\n-" }

  local function run_module(path, name)
    local result = host.load_module(path)(name)
    if result == nil then result = loaded[name] end
    modules[path] = result == nil or result
  end

  function globals.require(name)
    if loaded[name] == nil and preload[name] then loaded[name] = preload[name](name) or loaded[name] or true end
    if loaded[name] ~= nil then return loaded[name] end
    local path = host.find_module(name)
    if modules[path] == nil then
      local first = find(loading, path)
      if first then error("require goes round in a cycle: " .. concat(loading, " -> ", first) .. " -> " .. path, 0) end
      loading[#loading + 1] = path
      local ok, cause = xpcall(run_module, host.placed, path, name)
      loading[#loading] = nil
      if not ok then error(cause, 0) end
    end
    return modules[path]
  end

  function globals.package.seeall(module_table) setmetatable(module_table, { __index = globals }) end

  function globals.module(name, ...)
    local module_table = loaded[name] or { _NAME = name }
    local holder = globals
    for part in gmatch(name, "([^.]+)%.") do
      holder[part] = holder[part] or {}
      holder = holder[part]
    end
    module_table._M, loaded[name], holder[match(name, "[^.]*$")] = module_table, module_table, module_table
    setfenv(2, module_table)
    for _, option in ipairs { ... } do
      option(module_table)
    end
  end
end
add_modules(_G)

function fx.wait(seconds)
  host.wait(seconds, running())
  yield()
end

local function wait_until_finished(subject)
  if type(subject) ~= "userdata" then error("wait is a method: write a colon, as in sparks:wait()", 0) end
  host.wait(0, running())
  while not subject.finished do
    yield()
  end
end
host.emitter.wait, host.instance.wait = wait_until_finished, wait_until_finished

-- The globals as they are before any script has run, from which each instance of a file starts.
local untouched = {}

local buttons = host.buttons
function fx.input.down(name) return buttons[name] end
table.freeze(fx.input)

return {
  protect = function(work, ...) return xpcall(work, on_error, ...) end,

  -- Says whether `end_loading` is to follow.
  begin_loading = function(globals)
    if rawget(globals, "pairs") ~= raw_pairs or is_frozen(globals) then return false end
    return rawset(globals, "pairs", revealing_pairs) ~= nil
  end,

  end_loading = function(globals)
    if rawget(globals, "pairs") == revealing_pairs then rawset(globals, "pairs", raw_pairs) end
  end,

  -- Gives the names of the library's tables.
  keep_globals = function()
    local libraries = {}
    for name, value in raw_pairs(_G) do
      if type(value) == "table" and name ~= "fx" and name ~= "_G" and name ~= "package" then
        value, libraries[#libraries + 1] = freeze(clone(value)), name
      end
      untouched[name] = value
    end
    untouched.module, untouched.package, untouched.require = nil, nil, nil
    return libraries
  end,

  new_globals = function(has_modules)
    local globals = clone(untouched)
    globals._G = globals
    if has_modules then add_modules(globals) end
    return globals
  end,

  -- A file may add to the tables that it names, so it gets copies of those.
  own_libraries = function(globals, names)
    for _, name in ipairs(names) do
      if rawget(globals, name) == untouched[name] then
        local own, package = clone(untouched[name]), rawget(globals, "package")
        rawset(globals, name, own)
        if find(STANDARD, name) and type(package) == "table" then package.loaded[name] = own end
      end
    end
  end,

  -- The interpreter's loop: `advance` takes each result and gives the next arguments.
  each_particle = function(hook)
    local subject, dt = advance()
    while subject do
      subject, dt = advance(hook(subject, dt))
    end
  end,

  -- Has a library function note where the script called it, for errors in the hook that it makes.
  located = function(make)
    return function(...) return host.locate(make(...)) end
  end,
}
