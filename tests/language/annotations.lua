-- Prints each member of the script API, after the name of its class in the annotations.
-- The test puts `names`, the list of words to try, before this text.

local STANDARD = [[ _G _VERSION assert bit32 buffer collectgarbage coroutine error gcinfo getfenv getmetatable
  ipairs math module newproxy next os package pairs pcall print rawequal rawget rawlen rawset require select
  setfenv setmetatable string table tonumber tostring type typeof unpack utf8 vector xpcall ]]
local CLASSES = { ease = "EaseLibrary", fx = "Fx", quat = "QuatLibrary" }

-- Any outcome but "unknown ... 'name'" shows that the name is known.
local function try(class, use)
  for _, name in ipairs(names) do
    local ok, message = pcall(use, name)
    if ok or not (message:find("unknown [^;]*'" .. name .. "'") or message:find("can only be given")) then print(class, name) end
  end
end

local function members(class, value) try(class, function(name) return value[name] end) end

local function fields(class, take) try(class, function(name) take { [name] = coroutine.create(print) } end) end

local function capital(text) return (text:gsub("^.", string.upper)) end

for global, value in pairs(_G) do
  if not STANDARD:find("%s" .. global .. "%s") then
    print("_G", global)
    for name, member in pairs(type(value) == "table" and value or {}) do
      print(CLASSES[global] or global, name)
      if string.find("shape force collide flow", global) and name ~= "gravity" and name ~= "drag" then
        fields(capital(global) .. capital(name) .. "Fields", member)
      end
    end
  end
end

local e = fx.emitter { name = "probe" }
members("Fx", fx)
members("Input", fx.input)
members("Camera", fx.camera)
members("vec3", vec3(0, 0, 0))
members("quat", quat.identity)
members("Image", fx.text("a"))
members("Sound", fx.audio("scripts/pulse.ogg"))
members("Mesh", mesh.cube())
members("Emitter", e)
members("Grid", fx.grid { cells = { 2, 2 } })
members("Object", fx.object {})
local effect = fx.effect(function() end)
members("Effect", effect)
members("Instance", effect:play())
fields("PlayFields", function(given) effect:play(given) end)
for name in pairs(fx.kind {}) do print("Kind", name) end

fields("EmitterFields", fx.emitter)
fields("KindFields", fx.kind)
fields("ObjectFields", fx.object)
fields("GridFields", fx.grid)
fields("SceneFields", fx.scene)
fields("SpawnFields", spawn)
fields("MeshFields", mesh.new)
fields("ImageFields", function(given) fx.image("", given) end)
fields("AudioFields", function(given) fx.audio("", given) end)
fields("TextFields", function(given) fx.text("", given) end)
fields("LoadFields", function(given) mesh.load("", given) end)
fields("DataFields", function(given) fx.data("", given) end)
fields("CameraFields", function(given) fx.scene { camera = given } end)
fields("ParameterFields", function(given) fx.params { name = given } end)
fields("BurstFields", function(given) fx.emitter { bursts = { given } } end)
fields("FlipbookFields", function(given) fx.kind { flipbook = given } end)
fields("TrailFields", function(given) fx.kind { trail = given } end)
fields("RibbonFields", function(given) fx.kind { ribbon = given } end)
fields("LinksFields", function(given) fx.kind { links = given } end)
fields("LightFields", function(given) fx.kind { light = given } end)
fields("SunFields", function(given) fx.scene { sun = given } end)
fields("RingFields", mesh.ring)
for name, look in pairs(fx.look) do
  print("Looks", name)
  fields("Look" .. capital(name) .. "Fields", look)
end

local function writable(class, take)
  try(class, function(name)
    local _, message = pcall(take, { [name] = print })
    error(message:find("read-only", 1, true) and "unknown '" .. name .. "'" or message)
  end)
end
writable("Values", function(given) fx.emitter { init = given } end)
writable("Setters", function(given) fx.emitter { target = given } end)
writable("Given", function(given) e:emit(1, given) end)

e:emit(1)
fx.run(function()
  fx.wait(0)
  e:each(function(p)
    members("Particle", p)
    members("Attributes", p.to)
  end)
end)
