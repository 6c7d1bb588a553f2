-- The rules. The game moves the meteors; an explosion decides where its own shards burst, and says so.

local ennead = require("ennead")
local city = require("city")

local SECONDS_BETWEEN_METEORS = 1.1
local METEOR_RADIUS = 12

local game = { meteors = {}, shots = 0, shot_down = 0, landed = 0 }
local explosion, meteor
local until_next = SECONDS_BETWEEN_METEORS

function game.start()
  game.stage = ennead.new_stage { pixels_per_unit = 30 }
  explosion, meteor = game.stage:load("effects/explosion.lua"), game.stage:load("effects/meteor.lua")
end

-- An edit may take away a parameter that the game sets, and that should not end the game.
local function play(effect, how)
  local played, instance = pcall(effect.play, effect, how)
  if played then return instance end
  game.error = instance
end

-- An edit may also make a meteor's effect end by itself.
local function is_burning(rock) return rock.fire and not rock.fire:is_finished() end

function game.fire(x, y)
  game.shots = game.shots + 1
  play(explosion, { x = x, y = y, seed = game.shots })
end

function game.add_meteor(x, y, vx, vy)
  local fire = play(meteor, { x = x, y = y })
  game.meteors[#game.meteors + 1] = { x = x, y = y, vx = vx, vy = vy, fire = fire }
end

-- Its tail is left to burn out.
local function burst(index, params)
  local rock = table.remove(game.meteors, index)
  if is_burning(rock) then rock.fire:stop() end
  play(explosion, { x = rock.x, y = rock.y, scale = 0.7, params = params })
end

local function hit(x, y, radius)
  for index = #game.meteors, 1, -1 do
    local rock = game.meteors[index]
    if (rock.x - x) ^ 2 + (rock.y - y) ^ 2 < (radius + METEOR_RADIUS) ^ 2 then
      game.shot_down = game.shot_down + 1
      burst(index, { shards = 4, tint = "#40b0ff" })
    end
  end
end

local function move_meteors(dt)
  until_next = until_next - dt
  if until_next <= 0 then
    local width, random = love.graphics.getWidth(), love.math.random
    local from, to, seconds = random(0, width), random(80, width - 80), 3.5 + 2.5 * random()
    game.add_meteor(from, -20, (to - from) / seconds, city.GROUND / seconds)
    until_next = SECONDS_BETWEEN_METEORS * (0.3 + random())
  end
  for index = #game.meteors, 1, -1 do
    local rock = game.meteors[index]
    rock.x, rock.y = rock.x + rock.vx * dt, rock.y + rock.vy * dt
    if is_burning(rock) then rock.fire:set_position(rock.x, rock.y) end
    if rock.y > city.GROUND then
      game.landed = game.landed + 1
      burst(index, { shards = 0, tint = "#ff3818" })
    end
  end
end

function game.update(dt)
  local reloaded, broken = game.stage:reload_if_saved()
  if reloaded or broken then game.error = broken end
  move_meteors(dt)
  game.stage:update(dt)
  for event in game.stage:events() do
    if event.type == "sent" and event.name == "hit" then
      local x, y = event:locate(event.values.position)
      hit(x, y, event.values.radius * event.scale)
    elseif event.type == "failed" then
      game.error = event.message
    end
  end
end

return game
