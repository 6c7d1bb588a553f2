-- A mesh as a shell with two sides, and where a particle's path first meets it.
local host = ...

local abs, ceil, min = math.abs, math.ceil, math.min

-- A ball's path is probed in at most this many places.
local MOST_PROBES = 16

---A mesh in its present pose. Its methods take and give points in the particles' space.
---@class Shell
---@field mesh Mesh
---@field origin vec3
---@field scale vec3
---@field rotation? quat
local Shell = {}
Shell.__index = Shell
host.Shell = Shell

local function inward(shell, point)
  point = point - shell.origin
  return shell.rotation and shell.rotation:inverse() * point or point
end

local function outward(shell, point, normal)
  if not point then return nil, nil end
  if shell.rotation then point, normal = shell.rotation * point, shell.rotation * normal end
  return shell.origin + point, normal
end

function Shell:cast(from, to)
  return outward(self, self.mesh:cast(inward(self, from), inward(self, to), self.scale))
end

function Shell:closest(point, within)
  return outward(self, self.mesh:closest(inward(self, point), within, self.scale))
end

---How far particles are kept from the surface, so that rounding cannot put them on its other side.
function Shell:skin(point) return 1e-4 + 1e-6 * (point:length() + point:distance(self.origin)) end

---Whether a particle can go straight to `to`, and be safely clear of the surface there.
function Shell:admits(from, to, skin) return not self:closest(to, skin / 2) and not self:cast(from, to) end

---The surface within `within` of `point`, as a plane that faces it. Too near to tell, it faces `from`.
function Shell:touching(from, point, within, skin)
  local nearest, normal = self:closest(point, within)
  if not nearest then return nil, nil end
  local away = point - nearest
  local height = away:dot(normal)
  if away:distance(normal * height) > skin / 4 then return nearest, away:normalize() end
  if abs(height) < skin / 4 then height = (from - nearest):dot(normal) end
  return nearest, height < 0 and -normal or normal
end

---The plane that a ball meets part of the way along its path, though its centre may not.
function Shell:brushed(from, to, margin, skin)
  local length = from:distance(to)
  if length <= margin + skin then return nil, nil end
  local probes = min(ceil(length / (margin + skin)), MOST_PROBES)
  if probes > 3 and not self:closest(from:lerp(to, 0.5), length / 2 + margin) then return nil, nil end
  for probe = 1, probes do
    local point, normal = self:touching(from, from:lerp(to, (probe - 0.5) / probes), 0.9 * margin, skin)
    if point and normal:dot(to - from) >= 0 then
      -- It is past the obstacle here, so it met it a little earlier.
      point, normal = self:touching(from, from:lerp(to, (probe - 1) / probes), 0.9 * margin, skin)
    end
    if point and normal:dot(to - from) < 0 then return point, normal end
  end
  return nil, nil
end

---The plane of the first surface in a particle's way, the skin there, and whether its centre would cross.
---@param slack number the share of the skin by which a surface may be out of reach, and still count
---@param is_probed boolean much the same path has been probed already
function Shell:meeting(from, to, margin, slack, is_probed)
  local point, normal = self:cast(from, to)
  local skin = self:skin(point or to)
  if margin and not is_probed then
    local earlier, facing = self:brushed(from, point or to, margin, skin)
    if earlier then return earlier, facing, skin, point ~= nil end
  end
  if point then return point, normal:dot(to - from) > 0 and -normal or normal, skin, true end
  point, normal = self:touching(from, to, (margin or 0) + skin * (1 + slack), skin)
  return point, normal, skin, false
end
