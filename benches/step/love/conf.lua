function love.conf(settings)
  settings.window.width, settings.window.height = 64, 64
  settings.modules.audio, settings.modules.sound = false, false
end
