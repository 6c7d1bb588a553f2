-- One fountain in LÖVE's own particle system and in Ennead. For each, it prints the particles alive and the
-- CPU time of a frame, in milliseconds. main.rs runs it with the repository, the library and the turns to take.

local root, library, turns = arg[2], arg[3], tonumber(arg[4])
package.path = root .. "/examples/love/?.lua;" .. package.path
local ennead = require("ennead")

local COUNT, LIFETIME, UNIT, DT, FRAMES_IN_A_TURN = 100000, 2, 30, 1 / 60, 5
local X, Y = 480, 520

local function own_system(blend)
  local glow = love.image.newImageData(32, 32)
  glow:mapPixel(function(x, y) return 1, 1, 1, math.max(1 - ((x - 15.5) ^ 2 + (y - 15.5) ^ 2) / 256, 0) ^ 4 end)
  local system = love.graphics.newParticleSystem(love.graphics.newImage(glow, { mipmaps = true }), COUNT * 1.01)
  system:setPosition(X, Y)
  system:setEmissionRate(COUNT / LIFETIME)
  system:setParticleLifetime(LIFETIME)
  system:setDirection(-math.pi / 2)
  system:setSpread(0.6)
  system:setSpeed(12 * UNIT, 20 * UNIT)
  system:setLinearAcceleration(0, 9.8 * UNIT)
  system:setLinearDamping(0.4)
  system:setSizes(0.17 * UNIT / 32, 0.3 * UNIT / 32)
  system:setColors(0.5, 0.8, 1, 1, 0.1, 0.25, 1, 0)
  return {
    update = function() system:update(DT) end,
    draw = function()
      love.graphics.setBlendMode(blend)
      love.graphics.draw(system)
    end,
    count = function() return system:getCount() end,
  }
end

local function in_ennead(blend)
  local stage = ennead.new_stage { pixels_per_unit = UNIT, threads = 1 }
  local params = { rate = COUNT / LIFETIME, is_added = blend == "add" }
  stage:load("effects/fountain.lua"):play { x = X, y = Y, params = params }
  return {
    update = function() stage:update(DT) end,
    draw = function() stage:draw() end,
    count = function() return stage:count() end,
  }
end

-- os.clock counts the CPU time of every thread, the driver's among them.
local function median_frame(rival)
  local times = {}
  for frame = 1, FRAMES_IN_A_TURN do
    local started = os.clock()
    rival.update()
    love.graphics.clear()
    rival.draw()
    love.graphics.present()
    times[frame] = (os.clock() - started) * 1000
  end
  table.sort(times)
  return times[math.ceil(#times / 2)]
end

function love.errorhandler(message) io.stderr:write(message, "\n") end

function love.run()
  ennead.open { header = root .. "/include/ennead.h", library = library }
  local rivals = { own_system("add"), in_ennead("add"), own_system("alpha"), in_ennead("alpha") }
  for _, rival in ipairs(rivals) do
    for _ = 1, 1.25 * LIFETIME / DT do rival.update() end
  end
  for _ = 1, turns do
    for _, rival in ipairs(rivals) do rival.best = math.min(rival.best or math.huge, median_frame(rival)) end
  end
  for _, rival in ipairs(rivals) do print(rival.count(), rival.best) end
  return function() return 0 end
end
