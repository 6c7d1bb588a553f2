-- Follows colliders whose pose is given by functions. Those tell only the present, so each is asked once
-- a step, before the particles move, and its last answer is kept.
local host = ...

local pairs, type = pairs, type
local abs, min = math.abs, math.min
local identity, look, vec3 = quat.identity, quat.look, vec3
local follower_of_script, protect, repeat_draws = host.follower, host.protect, host.repeat_draws

local ZERO, ONE, UP, FORWARD = vec3(0, 0, 0), vec3(1, 1, 1), vec3(0, 1, 0), vec3(0, 0, 1)

---@class Pose
---@field position vec3
---@field rotation quat
---@field extent vec3 a collider's size, radius, scale or normal

local function sample(track)
  repeat_draws()
  -- A function that fails here does so in the hook too, where its error has a line.
  local ok, position, extent, rotation = protect(track.present)
  if ok then return { position = position, extent = ONE * extent, rotation = rotation or identity } end
end

-- How far two poses differ in position, in rotation and in extent.
local function change(a, b)
  local turn = (a.rotation * UP):distance(b.rotation * UP) + (a.rotation * FORWARD):distance(b.rotation * FORWARD)
  return vec3(a.position:distance(b.position), turn, a.extent:distance(b.extent))
end

-- Each script has one, and so each instance, since they keep their own times.
local function new_follower()
  -- A track lasts while its collider does. Each is numbered, in the order made.
  local tracks, made = setmetatable({}, { __mode = "k" }), 0
  local follower = {}

  function follower.add(track)
    made = made + 1
    tracks[track] = made
  end

  ---Gives new tracks a pose for the step's start. One that the last load left is the better, if it is near:
  ---a handler may have moved the collider already.
  function follower.begin(dt, inherited)
    for track, number in pairs(tracks) do
      if not track.now then
        track.now = sample(track)
        local old = inherited[number]
        if old and track.now then
          local pose = { position = old[1], extent = old[2], rotation = look(old[3], old[4]) }
          local excess = change(pose, track.now) - old[5] * 3
          if excess.x <= dt and excess.y <= dt and excess.z <= dt then track.now = pose end
        end
      end
    end
  end

  function follower.step(dt)
    for track in pairs(tracks) do
      track.was, track.now, track.dt = track.now, sample(track), dt
      track.change = track.was and track.now and change(track.was, track.now) or ZERO
      track.moves = track.change ~= ZERO
    end
  end

  ---The poses as lists of vectors, for the next load's `begin`.
  function follower.export()
    local poses = {}
    for track, number in pairs(tracks) do
      local now = track.now
      poses[number] = now and { now.position, now.extent, now.rotation * FORWARD, now.rotation * UP, track.change }
    end
    return poses
  end

  return follower
end

local function is_near(a, b) return a:distance(b) <= 1e-3 + 1e-5 * b:length() end

local function is_sampled(pose, position, extent, rotation)
  return is_near(position, pose.position)
    and is_near(ONE * extent, pose.extent)
    and (not rotation or abs((rotation * pose.rotation:inverse()).w) > 0.9999)
end

---Gives the arguments `a` two more functions:
---`a.pose(p, dt)` gives the present position, extent and rotation; where `p` began the step, as seen from
---the collider; and whether that moves. `a.drift(point, moves)`, if it can, gives its velocity at a point.
---@param extent_name string the argument that is the extent
---@param stretch fun(point: vec3, from: vec3, to: vec3): vec3 moves a point along with a change of extent
function host.follow(a, given, extent_name, stretch)
  local position_of, extent_of, rotation_of = a.position, a[extent_name], a.rotation
  local function present() return position_of(), extent_of(), rotation_of and rotation_of() end
  local function is_live(name) return given ~= nil and type(given[name]) == "function" end

  local may_move = is_live("position") or is_live(extent_name) or is_live("rotation")
  local follower = may_move and follower_of_script(new_follower)
  if not follower then
    function a.pose(p) return position_of(), extent_of(), rotation_of and rotation_of(), p.previous end
    return
  end

  local track, stretches = { present = present, moves = false, change = ZERO }, is_live(extent_name)
  follower.add(track)

  local function carried(point, from, position, extent, rotation)
    point = point - from.position
    if rotation_of then point = from.rotation:inverse() * point end
    if stretches then point = stretch(point, from.extent, ONE * extent) end
    return position + (rotation_of and rotation * point or point)
  end

  function a.pose(p, dt)
    local position, extent, rotation = present()
    -- A pose that differs among particles has no one past, and is taken to be still.
    local from, moves = p.previous, track.moves and is_sampled(track.now, position, extent, rotation)
    if moves then
      -- A newborn has seen only the last part of the move.
      from = carried(from, track.was, position, extent, rotation):lerp(from, 1 - min(dt / track.dt, 1))
    end
    return position, extent, rotation, from, moves
  end

  function a.drift(point, moves)
    if not moves then return ZERO end
    local was = track.was
    return (point - carried(point, track.now, was.position, was.extent, was.rotation)) / track.dt
  end
end
