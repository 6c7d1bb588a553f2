function love.conf(settings)
  settings.version = "11.3"
  settings.window.title, settings.window.width, settings.window.height = "Meteors", 960, 540
  -- Effects are made in linear light, and look their best blended in it.
  settings.gammacorrect = true
  settings.modules.audio, settings.modules.sound = false, false
end
