-- The backdrop: a night sky over two rows of towers. It is painted once.

local graphics = love.graphics

local city = { GROUND = 490 }
local picture

local function paint_sky(width, height, dice)
  local top, horizon = { 0.02, 0.03, 0.08 }, { 0.17, 0.13, 0.27 }
  for y = 0, height do
    local share = (y / height) ^ 2
    local function mix(part) return top[part] + (horizon[part] - top[part]) * share end
    graphics.setColor(mix(1), mix(2), mix(3))
    graphics.rectangle("fill", 0, y, width, 1)
  end
  for _ = 1, 220 do
    graphics.setColor(0.8, 0.85, 1, 0.6 * dice:random() ^ 5 + 0.02)
    graphics.rectangle("fill", dice:random(width), dice:random(height), 1, 1)
  end
end

local function paint_towers(width, height, dice, row)
  local x = -10
  while x < width do
    local wide, top = 8 * dice:random(3, 7), height - dice:random(row.lowest, row.highest)
    graphics.setColor(row.color)
    graphics.rectangle("fill", x, top, wide + 3, height)
    for window_x = x + 4, x + wide - 4, 8 do
      for window_y = top + 6, height, 9 do
        graphics.setColor(1, 0.78, 0.45, dice:random() < 0.25 and row.light * dice:random() or 0)
        graphics.rectangle("fill", window_x, window_y, 3, 4)
      end
    end
    x = x + wide + dice:random(0, 12)
  end
end

local function paint()
  local width, height = graphics.getDimensions()
  local dice = love.math.newRandomGenerator(9)
  paint_sky(width, height, dice)
  paint_towers(width, height, dice, { lowest = 60, highest = 135, color = { 0.08, 0.07, 0.16 }, light = 0.12 })
  paint_towers(width, height, dice, { lowest = 25, highest = 85, color = { 0.03, 0.03, 0.07 }, light = 0.7 })
end

function city.draw()
  if not picture then
    picture = graphics.newCanvas()
    graphics.push("all")
    graphics.setCanvas(picture)
    paint()
    graphics.pop()
  end
  graphics.draw(picture)
end

return city
