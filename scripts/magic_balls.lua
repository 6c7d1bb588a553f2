-- A boss hangs a half circle of magic balls in the air, then lets them loose. Red ones fly straight
-- and level; blue ones hunt. Dodge with W, A, S and D or the arrows.

local params = fx.params {
  balls = { 7, min = 1, max = 40, step = 1, doc = "In each volley" },
  radius = { 12, min = 2, max = 25, doc = "Of the half circle" },
  ball_size = { 1, min = 0.2, max = 4, doc = "Scales the balls and their glow" },
  interval = { 0.3, min = 0, max = 1, doc = "Seconds from one ball to the next" },
  hold = { 1, min = 0, max = 5, doc = "Seconds that a full volley hangs" },
  pause = { 5, min = 0.5, max = 10, doc = "Seconds after each release" },
  repeats = { 3, min = 1, max = 10, step = 1, doc = "Volleys before the boss rests" },
  rest = { 7, min = 0, max = 15, doc = "Seconds that it rests before it teleports" },
  sight = { 100, min = 0, max = 150, doc = "How far a ball can see" },
  red_speed = { 80, min = 0, max = 200, doc = "Units a second" },
  blue_thrust = { 60, min = 0, max = 200, doc = "Units a second, each second" },
  blue_limit = { 40, min = 5, max = 100, doc = "The speed at which a blue ball stalls" },
  turn = { 1.5, min = 0, max = 80, doc = "How sharply a blue ball steers" },
}

local UP, CHEST, RUN_SPEED = vec3(0, 1, 0), vec3(0, 5, 0), 25
local RED, BLUE = rgb("#ff3524") * 9, rgb("#2f7dff") * 9

fx.scene { background = "#080712", camera = { position = vec3(31, 15, 26), target = vec3(-4, 6, -20) } }

local function piece(name, form, position, scale, color)
  return fx.object { name = name, mesh = form, position = position, scale = scale, color = color }
end
piece("floor", mesh.cylinder(), vec3(0, -3.5, 0), vec3(124, 7, 124), "#15132a")
local boss = piece("boss", mesh.octahedron(), vec3(0, 5, -50), vec3(7, 10, 7), "#b070ff")
-- Its lower half is in the floor, which puts its position at its feet.
local player = piece("player", mesh.octahedron(), vec3(8, 0, 0), vec3(4, 13, 4), "#ffe2a0")

local lamps = fx.emitter { name = "lamps", blend = "add", init = { lifetime = math.huge, size = 0.6 } }
for radius = 12, 60, 12 do
  for i = 1, radius * 5 do
    local around = quat.axis_angle(UP, 2 * math.pi * i / (radius * 5))
    lamps:emit(1, { position = around * vec3(radius, 0.3, 0), color = "#7a5cff" })
  end
end

local sparks = fx.emitter {
  name = "sparks",
  blend = "add",
  init = { lifetime = { 0.3, 0.9 }, size = { 0.2, 0.7 }, shape.sphere { radius = 1, speed = { 1, 4 } } },
  target = { size = 0 },
}

local function look_for_player(p, every)
  local looks = math.floor(p.age / every + 1e-5) + 1
  if looks > p.looks then
    p.looks, p.sees = looks, p.position:distance(player.position) <= params.sight
  end
end

-- A ball hangs during its first leg and flies during its second.
local function fly_straight(p, dt)
  if p.leg == 1 or p.fired then return end
  look_for_player(p, 0.25)
  local late = p.age - 0.3
  if p.sees and late > -1e-5 then
    p.velocity = (player.position - p.position):normalize() * vec3(1, 0, 1) * params.red_speed
    p.position = p.position + p.velocity * math.min(late, dt)
    p.fired = true
  end
end

local function hunt(p, dt)
  if p.leg == 1 then return end
  look_for_player(p, 0.5)
  dt = math.min(dt, p.age) -- it may have been released partway through this step
  p.velocity = p.velocity + p.rotation * vec3(0, 0, params.blue_thrust * dt)
  if p.velocity:length() > params.blue_limit then p.velocity = p.velocity * 0.3 end
  if p.sees then
    local aim = quat.look(player.position + CHEST - p.position)
    p.rotation = p.rotation:slerp(aim, 1 - math.exp(-params.turn * dt))
  end
end

local function ball(name, color, fly)
  local shed = spawn { emitter = sparks, rate = 25, per_distance = 2, values = { color = color / 2 } }
  return fx.kind { name = name, init = { color = color }, process = { fly, shed } }
end

local balls = fx.emitter {
  name = "balls",
  kinds = { ball("red", RED, fly_straight), ball("blue", BLUE, hunt) },
  attributes = { looks = 0, sees = false, fired = false },
  mesh = mesh.cube_sphere(6, 0.12),
  sprite = "glow",
  blend = "add",
  trail = { seconds = 0.35, width = 0.7 },
  init = { lifetime = math.huge },
  process = function(p) p.size = 7 * params.ball_size end,
}

local function volley()
  local count, right = math.floor(params.balls), UP:cross(player.position - boss.position):normalize()
  for i = 0, count - 1 do
    local angle = count > 1 and i * math.pi / (count - 1) or math.pi / 2
    balls:emit(1, { position = boss.position + (right * math.cos(angle) + UP * math.sin(angle)) * params.radius })
    fx.wait(params.interval)
  end
  fx.wait(params.hold)
  balls:each(function(p)
    if p.leg > 1 then return end
    p.rotation = quat.look(player.position - p.position)
    p:restart(p.kind == "red" and 4 or 10)
  end)
  fx.wait(params.pause)
end

local function flash()
  local color = boss.color * 8
  sparks:emit(1, { position = boss.position, color = color, size = 45, lifetime = 0.4 })
  sparks:emit(300, { position = boss.position, color = color, velocity = { vec3(-25, -5, -25), vec3(25, 30, 25) } })
end

fx.run(function()
  while true do
    for _ = 1, params.repeats do
      volley()
    end
    fx.wait(params.rest)
    flash()
    boss.position = quat.axis_angle(UP, random.between(-0.4, 0.9)) * vec3(0, 5, -50)
    flash()
  end
end)

local steered = false
fx.on("key", function() steered = true end)

local function held(key, arrow) return (fx.input.down(key) or fx.input.down(arrow)) and 1 or 0 end

fx.on("step", function(dt)
  if steered then
    local way = vec3(held("d", "right") - held("a", "left"), 0, held("s", "down") - held("w", "up"))
    player.position = player.position + way:normalize() * (RUN_SPEED * dt)
  else
    player.position = vec3(math.cos(fx.time * 1.5), 0, math.sin(fx.time * 1.5)) * 8
  end
end)
