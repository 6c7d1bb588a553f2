-- The fountain in LÖVE's own particle system. Prints the best time of `update` for one particle, in nanoseconds.
function love.run()
  local count = tonumber(arg[2])
  local system = love.graphics.newParticleSystem(love.graphics.newImage(love.image.newImageData(1, 1)), count * 1.01)
  system:setEmissionRate(count / 2)
  system:setParticleLifetime(2)
  system:setDirection(-math.pi / 2)
  system:setSpread(0.6)
  system:setSpeed(8, 12)
  system:setLinearAcceleration(0, 9.8)
  system:setLinearDamping(0.4)
  system:setSizes(0.1, 0.3)
  system:setColors(0.5, 0.8, 1, 1, 0.1, 0.25, 1, 0)

  local best = math.huge
  for step = 1, 210 do
    local started = love.timer.getTime()
    system:update(1 / 60)
    if step > 150 then best = math.min(best, (love.timer.getTime() - started) / system:getCount()) end
  end
  print(best * 1e9)
  return function() return 0 end
end
