-- Ennead for LÖVE 11. Copy this file into your game, with ennead_painter.lua, ennead.h and the library.
--
-- Places are in the game's own coordinates, with y down. An effect's y is up, and each of its units is
-- `pixels_per_unit` of the game's. A call that fails raises an error.

local ffi = require("ffi")
local new_painter = require(... .. "_painter")

local FOLDER = (...):gsub("[^.]*$", ""):gsub("%.", "/")

local ennead = {}
---The name of the library's file on this system.
ennead.LIBRARY = ({ Windows = "ennead.dll", OSX = "libennead.dylib" })[ffi.os] or "libennead.so"
local C

---@alias ennead.Value number|boolean|string|number[] A list of three is a vector or a colour, and of four a rotation.

local function read_from_disk(path)
  local file = io.open(path, "rb")
  local text = file and file:read("*a")
  if file then file:close() end
  return text
end

-- Where a file of the game is on the disk; nil if it is inside an archive.
local function on_disk(name)
  local folder = love.filesystem.getRealDirectory(name)
  local file = folder and io.open(folder .. "/" .. name, "rb")
  return file and file:close() and folder .. "/" .. name or nil
end

---Opens the library. Call it only if ennead.h and the library are not beside this file.
---@param paths? { library?: string, header?: string } on the disk
function ennead.open(paths)
  paths = paths or {}
  local header = paths.header and read_from_disk(paths.header) or love.filesystem.read(FOLDER .. "ennead.h")
  assert(header, "cannot find " .. (paths.header or FOLDER .. "ennead.h"))
  -- No library can be loaded from inside a .love file, so there it is looked for beside that file.
  local library = paths.library or on_disk(FOLDER .. ennead.LIBRARY)
    or love.filesystem.getSourceBaseDirectory() .. "/" .. ennead.LIBRARY
  local opened = ffi.load(library)
  -- The declarations are the header's own, so they cannot differ from the library's.
  ffi.cdef((header:gsub("#ifdef __cplusplus.-#endif", ""):gsub("\n#[^\n]*", "\n")))
  C = opened
end

local function last_error() return ffi.string(C.ennead_last_error().text) end

-- The error is blamed on the game's line, which is two calls up.
local function check(status)
  if status < 0 then error(last_error(), 3) end
  return status
end

local function check_names(given, known)
  for name in pairs(given) do
    if not known[name] then error(("there is no option named '%s'"):format(tostring(name)), 3) end
  end
end

local function set_of(names)
  local set = {}
  for name in names:gmatch("%S+") do set[name] = true end
  return set
end

-- The array points into the strings of `values`, which must outlive its use.
local function to_values(values)
  local count = 0
  for _ in pairs(values) do count = count + 1 end
  local array, at = ffi.new("ennead_value[?]", count), 0
  for name, value in pairs(values) do
    local slot, kind = array[at], type(value)
    slot.name, at = name, at + 1
    if kind == "number" then
      slot.type, slot.number = C.ENNEAD_VALUE_NUMBER, value
    elseif kind == "boolean" then
      slot.type, slot.number = C.ENNEAD_VALUE_BOOL, value and 1 or 0
    elseif kind == "string" then
      slot.type, slot.text = C.ENNEAD_VALUE_TEXT, value
    elseif kind == "table" and (#value == 3 or #value == 4) then
      slot.type = #value == 3 and C.ENNEAD_VALUE_VECTOR or C.ENNEAD_VALUE_ROTATION
      for part = 1, #value do slot.vector[part - 1] = value[part] end
    else
      error(("'%s' must be a number, a boolean, a string or a list of 3 or 4 numbers"):format(name), 3)
    end
  end
  return array, count
end

local function from_values(array, count)
  local values = {}
  for at = 0, tonumber(count) - 1 do
    local slot, value = array[at]
    if slot.type == C.ENNEAD_VALUE_NUMBER then
      value = slot.number
    elseif slot.type == C.ENNEAD_VALUE_BOOL then
      value = slot.number ~= 0
    elseif slot.type == C.ENNEAD_VALUE_TEXT then
      value = ffi.string(slot.text)
    else
      local parts = slot.vector
      value = { parts[0], parts[1], parts[2], slot.type == C.ENNEAD_VALUE_ROTATION and parts[3] or nil }
    end
    values[ffi.string(slot.name)] = value
  end
  return values
end

-- The z and w of a turn that is clockwise on the screen, as LÖVE's are.
local function about_z(angle) return -math.sin(angle / 2), math.cos(angle / 2) end

---One playing of an effect. For as long as you keep it, events give back the same table.
---@class ennead.Instance
---@field stage ennead.Stage
---@field id ffi.cdata*
local Instance = {}
Instance.__index = Instance

local function instance_of(stage, id)
  local key = tostring(id)
  local instance = stage.instances[key] or setmetatable({ stage = stage, id = id }, Instance)
  stage.instances[key] = instance
  return instance
end

---Moves its emitters, and leaves behind the particles that are in world space.
---@param x number
---@param y number
function Instance:set_position(x, y)
  local unit = self.stage.pixels_per_unit
  check(C.ennead_set_position(self.stage.id, self.id, x / unit, -y / unit, 0))
end

---@param angle number clockwise, in radians
function Instance:set_angle(angle) check(C.ennead_set_rotation(self.stage.id, self.id, 0, 0, about_z(angle))) end

---@param scale number
function Instance:set_scale(scale) check(C.ennead_set_scale(self.stage.id, self.id, scale)) end

---@param speed number 0 pauses it
function Instance:set_speed(speed) check(C.ennead_set_speed(self.stage.id, self.id, speed)) end

---Sets one of the script's fx.params, for this instance alone.
---@param name string
---@param value ennead.Value
function Instance:set(name, value)
  check(C.ennead_set_parameter(self.stage.id, self.id, (to_values { [name] = value })))
end

---Sends an event to the script's fx.on(name, ...) handlers.
---@param name string
---@param values? table<string, ennead.Value>
function Instance:send(name, values) check(C.ennead_send(self.stage.id, self.id, name, to_values(values or {}))) end

---Ends its births, and lets its particles live out.
function Instance:stop() check(C.ennead_stop(self.stage.id, self.id)) end

---Ends it at once.
function Instance:kill() check(C.ennead_kill(self.stage.id, self.id)) end

---Once it has finished, its other methods raise an error.
---@return boolean
function Instance:is_finished()
  local finished = ffi.new("bool[1]")
  check(C.ennead_is_finished(self.stage.id, self.id, finished))
  return finished[0]
end

---A loaded script.
---@class ennead.Effect
---@field stage ennead.Stage
---@field id ffi.cdata*
local Effect = {}
Effect.__index = Effect

---@class ennead.Play
---@field x? number
---@field y? number
---@field angle? number clockwise, in radians
---@field scale? number
---@field speed? number
---@field seed? integer without one, each instance differs
---@field params? table<string, ennead.Value>
local PLAY = set_of "x y angle scale speed seed params"

---@param play? ennead.Play
---@return ennead.Instance
function Effect:play(play)
  play = play or {}
  check_names(play, PLAY)
  local def, unit, id = C.ennead_default_play(), self.stage.pixels_per_unit, ffi.new("ennead_instance[1]")
  def.position[0], def.position[1] = (play.x or 0) / unit, -(play.y or 0) / unit
  def.rotation[2], def.rotation[3] = about_z(play.angle or 0)
  def.scale, def.speed = play.scale or def.scale, play.speed or def.speed
  def.has_seed, def.seed = play.seed ~= nil, play.seed or 0
  -- A pointer in `def` would not keep the array from being collected.
  self.stage.lent, def.parameter_count = to_values(play.params or {})
  def.parameters = self.stage.lent
  check(C.ennead_play(self.stage.id, self.id, def, id))
  return instance_of(self.stage, id[0])
end

---@return table<string, ennead.Value> defaults of the script's fx.params
function Effect:parameters()
  local values, count = ffi.new("const ennead_value *[1]"), ffi.new("size_t[1]")
  check(C.ennead_get_parameters(self.stage.id, self.id, values, count))
  return from_values(values[0], count[0])
end

---Kills its instances, and frees it.
function Effect:unload() check(C.ennead_unload(self.stage.id, self.id)) end

---@class ennead.Event
---@field type "sent"|"finished"|"failed"
---@field instance ennead.Instance
---@field name? string what the script gave fx.send
---@field values? table<string, ennead.Value> in the sender's own space
---@field scale? number the game's length for each of the sender's units
---@field message? string why it failed. It is paused until its script is mended, or it is killed
local Event = {}
Event.__index = Event

---Takes a point of the sender's, such as a particle's position, to the game.
---@param point number[]
---@return number x, number y
function Event:locate(point)
  local space, unit = self.space, self.pixels_per_unit
  local x, y, z = point[1] * space.scale[0], point[2] * space.scale[1], point[3] * space.scale[2]
  local qx, qy, qz, qw = space.rotation[0], space.rotation[1], space.rotation[2], space.rotation[3]
  local tx, ty, tz = 2 * (qy * z - qz * y), 2 * (qz * x - qx * z), 2 * (qx * y - qy * x)
  x, y = x + qw * tx + qy * tz - qz * ty, y + qw * ty + qz * tx - qx * tz
  return (space.position[0] + x) * unit, -(space.position[1] + y) * unit
end

---Holds effects, and steps and draws their instances together.
---@class ennead.Stage
---@field id ffi.cdata*
---@field pixels_per_unit number
local Stage = {}
Stage.__index = Stage

---@class ennead.Options
---@field pixels_per_unit? number 32 by default. The rest are those of `ennead_options` in ennead.h
---@field seed? integer
---@field hz? number
---@field threads? integer
---@field jit? boolean
---@field interpret? boolean
---@field interpolate? boolean
---@field watch? boolean
---@field confine? boolean
---@field max_particles? integer
---@field max_memory_mib? integer
---@field max_data_mib? integer
---@field max_seconds? number
local OPTIONS = set_of [[pixels_per_unit seed hz threads jit interpret interpolate watch confine
  max_particles max_memory_mib max_data_mib max_seconds]]

---@param options? ennead.Options
---@return ennead.Stage
function ennead.new_stage(options)
  options = options or {}
  check_names(options, OPTIONS)
  if not C then ennead.open() end
  local def, owner = C.ennead_default_options(), ffi.new("ennead_stage[1]")
  for name, value in pairs(options) do
    if name ~= "pixels_per_unit" then def[name] = value end
  end
  check(C.ennead_create_stage(def, owner))
  return setmetatable({
    id = owner[0],
    owner = ffi.gc(owner, function(ids) C.ennead_destroy_stage(ids[0]) end),
    pixels_per_unit = options.pixels_per_unit or 32,
    instances = setmetatable({}, { __mode = "v" }),
    event = ffi.new("ennead_event"),
  }, Stage)
end

local function give_folder(stage, folder)
  for _, item in ipairs(love.filesystem.getDirectoryItems(folder)) do
    local name = folder .. item
    if love.filesystem.getInfo(name, "directory") then
      give_folder(stage, name .. "/")
    else
      local bytes = assert(love.filesystem.read(name))
      check(C.ennead_set_file(stage.id, name, bytes, #bytes))
    end
  end
end

---Inside a .love file, the script's folder is copied to the library, and it can read nothing outside that.
---@param name string a file of the game
---@return ennead.Effect
function Stage:load(name)
  if not love.filesystem.getInfo(name, "file") then error(("the game has no file '%s'"):format(name), 2) end
  local path, id = on_disk(name), ffi.new("ennead_effect[1]")
  if not path then give_folder(self, name:match("^(.*/)") or "") end
  check(C.ennead_load(self.id, path and C.ENNEAD_FROM_DISK or C.ENNEAD_FROM_MEMORY, path or name, id))
  return setmetatable({ stage = self, id = id[0] }, Effect)
end

---Takes the fixed steps that fit in `dt`.
---@param dt number
function Stage:update(dt) check(C.ennead_advance(self.id, dt)) end

---Reloads each effect that has been saved. After a broken save, the old script runs on.
---@return boolean reloaded
---@return string? error once for each broken save
function Stage:reload_if_saved()
  local reloaded = ffi.new("bool[1]")
  if C.ennead_reload_if_saved(self.id, reloaded) < 0 then return false, last_error() end
  return reloaded[0]
end

local function next_event(stage)
  local raw = stage.event
  while check(C.ennead_poll_event(stage.id, raw)) == C.ENNEAD_OK do
    local text = ffi.string(raw.text)
    if raw.type == C.ENNEAD_EVENT_SENT then
      return setmetatable({
        type = "sent",
        instance = instance_of(stage, raw.instance),
        name = text,
        values = from_values(raw.values, raw.value_count),
        scale = math.abs(raw.scale[0]) * stage.pixels_per_unit,
        space = ffi.new("ennead_event", raw),
        pixels_per_unit = stage.pixels_per_unit,
      }, Event)
    elseif raw.type == C.ENNEAD_EVENT_FINISHED then
      return setmetatable({ type = "finished", instance = instance_of(stage, raw.instance) }, Event)
    elseif raw.type == C.ENNEAD_EVENT_FAILED then
      return setmetatable({ type = "failed", instance = instance_of(stage, raw.instance), message = text }, Event)
    elseif raw.type == C.ENNEAD_EVENT_PRINT or raw.type == C.ENNEAD_EVENT_WARNING then
      print(raw.type == C.ENNEAD_EVENT_WARNING and "warning: " .. text or text)
    end
  end
end

---For a `for` loop, once a frame. What scripts print, and warnings, go to `print`.
---@return fun(stage: ennead.Stage): ennead.Event?
---@return ennead.Stage
function Stage:events() return next_event, self end

---@return integer particles that are alive
function Stage:count()
  local count = ffi.new("uint64_t[1]")
  check(C.ennead_count_particles(self.id, count))
  return tonumber(count[0])
end

---Draws every instance, through the present transform and onto the present canvas.
function Stage:draw()
  self.painter = self.painter or new_painter(C)
  local view, list = C.ennead_default_view(), ffi.new("ennead_draw_list")
  view.pixel_size, view.sprite_instances = self.painter:pixel_size() / self.pixels_per_unit, true
  check(C.ennead_draw(self.id, view, list))
  self.painter:draw(list, self.pixels_per_unit)
end

---Frees it now, and not when it is collected.
function Stage:release()
  check(C.ennead_destroy_stage(self.id))
  self.painter = nil
end

return ennead
