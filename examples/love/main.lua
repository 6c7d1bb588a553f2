-- Meteors: click to shell them before they reach the city. Save a file in effects/ to change it as you play.
--
--     src/capi/build.sh && love examples/love

local ennead = require("ennead")
local city = require("city")
local film = require("film")
local game = require("game")

function love.load()
  -- In the repository, the library and its header are where they were built. Beside ennead.lua they need no paths.
  if not love.filesystem.getInfo("ennead.h") then
    local root = love.filesystem.getSource() .. "/../.."
    local built = love.system.getOS() == "Linux" and "/target/release/c/" or "/target/release/"
    ennead.open { header = root .. "/include/ennead.h", library = root .. built .. ennead.LIBRARY }
  end
  love.graphics.setNewFont(18)
  game.start()
end

-- After a stall, the game runs on from where it was.
function love.update(dt) game.update(math.min(dt, 0.1)) end

function love.mousepressed(x, y) game.fire(x, y) end

function love.keypressed(key)
  if key == "escape" then love.event.quit() end
end

function love.draw()
  film.expose(function()
    city.draw()
    game.stage:draw()
  end)
  love.graphics.print(("%d shot down, %d landed"):format(game.shot_down, game.landed), 16, 12)
  love.graphics.printf({ { 1, 0.5, 0.4 }, game.error or "" }, 16, 40, love.graphics.getWidth() - 32)
end
