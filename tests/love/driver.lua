-- Takes the place of the example's main.lua, which is then played.lua. It runs the game at a fixed rate, under
-- the control of scenario.lua.

require("played")

local driver = {}

function driver.steps(count)
  for _ = 1, count do love.update(1 / 60) end
end

function driver.photograph(name, draw)
  love.graphics.origin()
  love.graphics.clear(0, 0, 0, 1);
  (draw or love.draw)()
  love.graphics.captureScreenshot(function(picture)
    local file = assert(io.open(name, "wb"))
    file:write(picture:encode("png"):getString())
    file:close()
  end)
  love.graphics.present()
end

function love.errorhandler(message)
  io.stderr:write(debug.traceback(message), "\n")
  os.exit(1)
end

function love.run()
  love.load()
  assert(love.filesystem.load("scenario.lua"))(driver, require("game"), require("ennead"))
  return function() return 0 end
end
