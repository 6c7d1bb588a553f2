-- Draws into a canvas that holds light above 1, and shows that as Ennead's viewer does: paling toward white.

local graphics = love.graphics

local TONE_MAP = [[
vec4 effect(vec4 unused, Image film, vec2 uv, vec2 pixel) {
  vec3 light = Texel(film, uv).rgb;
  float most = max(max(light.r, light.g), max(light.b, 1.0));
  vec3 hue = light / most;
  float over = most - 1.0;
  return vec4(1.0 - (1.0 - hue) * exp(-over * (0.03 + 0.9 * hue + 0.009 * over)), 1.0);
}]]

local film = {}
local canvas, shader

function film.expose(draw)
  canvas = canvas or graphics.newCanvas(graphics.getWidth(), graphics.getHeight(), { format = "rgba16f" })
  shader = shader or graphics.newShader(TONE_MAP)
  graphics.push("all")
  graphics.setCanvas { canvas, depth = true }
  graphics.clear(0, 0, 0, 1)
  draw()
  graphics.pop()
  graphics.setShader(shader)
  graphics.draw(canvas)
  graphics.setShader()
end

return film
