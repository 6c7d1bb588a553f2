-- Draws Ennead's draw lists with love.graphics. ennead.lua is its only user.

local ffi = require("ffi")
local graphics = love.graphics

-- Vertices or instances in one call. LÖVE copies them twice more, which is quick while they fit in the cache.
local ROOM = 4096

local SHARED = [[
varying vec2 uv;
varying vec4 tint;
#ifdef VERTEX
uniform float pixels_per_unit;

// Depth spans 1,000 units either side of the plane.
vec4 project(mat4 to_clip, vec3 point) {
  vec4 clip = to_clip * vec4(point.xy * vec2(pixels_per_unit, -pixels_per_unit), 0.0, 1.0);
  return vec4(clip.xy, -point.z / 1000.0, 1.0);
}

// A game that is not gamma-correct blends colours as they are stored.
vec4 to_target(vec4 light) {
#ifndef LOVE_GAMMA_CORRECT
  float strength = clamp(max(max(light.r, light.g), max(light.b, light.a)), 1e-6, 1.0);
  light.rgb = linearToGamma(light.rgb / strength) * strength;
#endif
  return light;
}
#endif
#ifdef PIXEL
uniform bool multiplies;
uniform float cutoff; // Negative unless the batch is solid.

vec4 effect(vec4 unused, Image image, vec2 unused_uv, vec2 pixel) {
  vec4 color = Texel(image, uv) * tint;
#ifdef MESHES
  if (color.a < cutoff) discard;
  if (cutoff >= 0.0) color /= max(color.a, 1e-6);
#endif
  return multiplies ? vec4(color.rgb + 1.0 - color.a, 1.0) : color;
}
#endif
]]

-- Each has its struct in ennead.h, and the vertex shader that reads it. All attributes are floats.
local LAYOUTS = {
  vertices = { struct = "ennead_vertex", attributes = "VertexPosition 3, VertexTexCoord 2, Light 4", shader = [[
    attribute vec4 Light;
    vec4 position(mat4 to_clip, vec4 point) {
      uv = VertexTexCoord.xy;
      tint = to_target(Light);
      return project(to_clip, point.xyz);
    }]] },
  sprites = { struct = "ennead_sprite", attributes = "Center 3, Right 3, Up 3, Region 4, Light 4", shader = [[
    attribute vec3 Center, Right, Up;
    attribute vec4 Region, Light;
    vec4 position(mat4 to_clip, vec4 corner) {
      uv = mix(Region.xw, Region.zy, corner.xy * 0.5 + 0.5);
      tint = to_target(Light);
      return project(to_clip, Center + Right * corner.x + Up * corner.y);
    }]] },
  instances = { struct = "ennead_mesh_instance", attributes = "X 4, Y 4, Z 4, Light 4, Lit 1, Own 4, Row 1", shader = [[
    attribute vec3 Normal;
    attribute vec4 Paint, X, Y, Z, Light;
    attribute float Lit;
    vec4 position(mat4 to_clip, vec4 point) {
      vec3 normal = Normal * mat3(cross(Y.xyz, Z.xyz), cross(Z.xyz, X.xyz), cross(X.xyz, Y.xyz));
      float sun = max(dot(normal, vec3(-0.4, 0.7, 0.6)) / max(length(normal), 1e-20), 0.0);
      uv = VertexTexCoord.xy;
      tint = to_target(Light * Paint * vec4(vec3(mix(1.0, 0.2 + 0.8 * sun, Lit)), 1.0));
      return project(to_clip, vec3(dot(X, point), dot(Y, point), dot(Z, point)));
    }]] },
}
local MESH = { struct = "ennead_mesh_vertex", attributes = "VertexPosition 3, Normal 3, VertexTexCoord 2, Paint 4" }

local function format_of(layout)
  local format, bytes = {}, 0
  for name, count in layout.attributes:gmatch("(%a+) (%d)") do
    format[#format + 1], bytes = { name, "float", tonumber(count) }, bytes + 4 * count
  end
  assert(bytes == ffi.sizeof(layout.struct), layout.struct .. " is not as this file expects")
  return format
end

local function data_of(pointer, bytes)
  local data = love.data.newByteData(bytes)
  ffi.copy(data:getFFIPointer(), pointer, bytes)
  return data
end

-- A Mesh that is filled anew for each call, and its shader.
local Buffer = {}
Buffer.__index = Buffer

local function new_buffer(layout)
  local format, stride = format_of(layout), ffi.sizeof(layout.struct)
  local defines = layout == LAYOUTS.instances and "#define MESHES\n" or ""
  return setmetatable({
    format = format,
    stride = stride,
    data = love.data.newByteData(ROOM * stride),
    mesh = graphics.newMesh(format, ROOM, "triangles", "dynamic"),
    shader = graphics.newShader(defines .. SHARED .. "#ifdef VERTEX\n" .. layout.shader .. "\n#endif"),
  }, Buffer)
end

-- Fills it with as many of the items as fit, from `first` on, and says how many that is.
function Buffer:fill(items, first, count)
  count = math.min(count - first, ROOM)
  ffi.copy(self.data:getFFIPointer(), items + first, count * self.stride)
  self.mesh:setVertices(self.data, 1, count)
  return count
end

function Buffer:draw_quads(vertices, count)
  for first = 0, count - 1, ROOM do
    self.mesh:setDrawRange(1, self:fill(vertices, first, count) / 4 * 6)
    graphics.draw(self.mesh)
  end
end

function Buffer:draw_instances(shape, instances, count)
  for _, attribute in ipairs(self.format) do shape:attachAttribute(attribute[1], self.mesh, "perinstance") end
  for first = 0, count - 1, ROOM do graphics.drawInstanced(shape, self:fill(instances, first, count)) end
end

local function new_quad_buffer()
  local buffer, indices, corners = new_buffer(LAYOUTS.vertices), {}, { 1, 2, 3, 3, 2, 4 }
  for at = 0, ROOM / 4 * 6 - 1 do indices[at + 1] = 4 * math.floor(at / 6) + corners[at % 6 + 1] end
  buffer.mesh:setVertexMap(indices)
  return buffer
end

-- An image comes multiplied by alpha in linear light, and only a gamma-correct game can take it so. For any
-- other, this gives the byte to store for each alpha and byte.
local function stored_products()
  local stored = ffi.new("uint8_t[65536]")
  for byte = 0, 255 do
    local light = love.math.gammaToLinear(byte / 255) * 255
    for alpha = 1, 255 do
      stored[256 * alpha + byte] = love.math.linearToGamma(math.min(light / alpha, 1)) * alpha + 0.5
    end
  end
  return stored
end

local stored

local function premultiply_as_stored(bytes, count)
  stored = stored or stored_products()
  for at = 0, count - 1, 4 do
    local alpha = bytes[at + 3]
    for part = at, at + 2 do bytes[part] = stored[256 * alpha + bytes[part]] end
  end
end

local function upload_image(image)
  local data = love.image.newImageData(image.width, image.height)
  local bytes = ffi.cast("uint8_t *", data:getFFIPointer())
  ffi.copy(bytes, image.pixels, data:getSize())
  if not graphics.isGammaCorrect() then premultiply_as_stored(bytes, data:getSize()) end
  return graphics.newImage(data, { mipmaps = true })
end

local function upload_mesh(mesh)
  local vertices = data_of(mesh.vertices, tonumber(mesh.vertex_count) * ffi.sizeof(MESH.struct))
  local shape = graphics.newMesh(format_of(MESH), tonumber(mesh.vertex_count), "triangles", "static")
  shape:setVertices(vertices)
  shape:setVertexMap(data_of(mesh.indices, 4 * tonumber(mesh.index_count)), "uint32")
  return shape
end

-- The copies of a list's images or meshes, by id. Those that have left the list are freed.
local function keep(copies, array, count, upload)
  local kept = {}
  for at = 0, tonumber(count) - 1 do
    local id = tonumber(array[at].id)
    kept[id], copies[id] = copies[id] or upload(array[at]), nil
  end
  for _, gone in pairs(copies) do gone:release() end
  return kept
end

local Painter = {}
Painter.__index = Painter

-- How many of the game's units a pixel of the target spans.
function Painter.pixel_size()
  local x, y = graphics.transformPoint(0, 0)
  local far_x, far_y = graphics.transformPoint(0, 1000)
  local canvas = graphics.getCanvas()
  canvas = type(canvas) == "table" and canvas[1][1] or canvas
  local density = canvas and canvas:getDPIScale() or graphics.getDPIScale()
  return 1000 / math.max(math.sqrt((far_x - x) ^ 2 + (far_y - y) ^ 2) * density, 1e-3)
end

-- Sets all but the geometry, for a shape that is drawn with this buffer's shader.
function Painter:prepare(batch, buffer, shape, pixels_per_unit)
  local C, texture = self.C, self.images[tonumber(batch.image.id)]
  local is_solid, multiplies = batch.blend == C.ENNEAD_BLEND_SOLID, batch.blend == C.ENNEAD_BLEND_MULTIPLY
  texture:setFilter("linear", batch.filter == C.ENNEAD_FILTER_NEAREST and "nearest" or "linear")
  texture:setWrap(self.wraps[batch.edges[0]], self.wraps[batch.edges[1]])
  shape:setTexture(texture)
  buffer.shader:send("pixels_per_unit", pixels_per_unit)
  if buffer == self.instances then buffer.shader:send("cutoff", is_solid and batch.cutoff or -1) end
  buffer.shader:send("multiplies", multiplies)
  graphics.setShader(buffer.shader)
  graphics.setBlendMode(multiplies and "multiply" or "alpha", "premultiplied")
  graphics.setDepthMode(self.has_solids and "less" or "always", is_solid)
end

-- LÖVE has no lines in a Mesh, so wireframes are passed over.
function Painter:draw_batch(list, batch, pixels_per_unit)
  local C, first, count = self.C, tonumber(batch.first), tonumber(batch.count)
  if batch.geometry == C.ENNEAD_GEOMETRY_TRIANGLES then
    self:prepare(batch, self.vertices, self.vertices.mesh, pixels_per_unit)
    self.vertices:draw_quads(list.vertices + first / 6 * 4, count / 6 * 4)
  elseif batch.geometry == C.ENNEAD_GEOMETRY_SPRITES then
    self:prepare(batch, self.sprites, self.quad, pixels_per_unit)
    self.sprites:draw_instances(self.quad, list.sprites + first, count)
  elseif batch.geometry == C.ENNEAD_GEOMETRY_MESHES then
    local shape = self.meshes[tonumber(batch.mesh.id)]
    self:prepare(batch, self.instances, shape, pixels_per_unit)
    shape:setDrawRange(tonumber(batch.mesh_first) + 1, tonumber(batch.mesh_count))
    self.instances:draw_instances(shape, list.mesh_instances + first, count)
  end
end

function Painter:draw(list, pixels_per_unit)
  local C = self.C
  self.images = keep(self.images, list.images, list.image_count, upload_image)
  self.meshes = keep(self.meshes, list.meshes, list.mesh_count, upload_mesh)
  graphics.push("all")
  graphics.setMeshCullMode("none")
  self.has_solids = list.batch_count > 0 and list.batches[0].blend == C.ENNEAD_BLEND_SOLID
  if self.has_solids then graphics.clear(false, false, true) end
  for at = 0, tonumber(list.batch_count) - 1 do
    local batch = list.batches[at]
    if batch.blend ~= C.ENNEAD_BLEND_DISTORT then self:draw_batch(list, batch, pixels_per_unit) end
  end
  graphics.pop()
end

return function(C)
  return setmetatable({
    C = C,
    wraps = {
      [C.ENNEAD_EDGE_CLAMP] = "clamp", [C.ENNEAD_EDGE_REPEAT] = "repeat", [C.ENNEAD_EDGE_MIRROR] = "mirroredrepeat",
    },
    quad = graphics.newMesh({ { -1, -1 }, { 1, -1 }, { -1, 1 }, { 1, 1 } }, "strip", "static"),
    vertices = new_quad_buffer(),
    sprites = new_buffer(LAYOUTS.sprites),
    instances = new_buffer(LAYOUTS.instances),
    images = {},
    meshes = {},
  }, Painter)
end
