-- A knight's three-hit combo in 160 by 90 pixels and 16 colours, with damage numbers; click to strike too.

local params = fx.params {
  pause = { 0.45, min = 0.2, max = 2, doc = "Seconds between the blows of a combo" },
  critical = { 0, min = 0, max = 1, doc = "The chance that an ordinary blow is critical" },
  shake = { 2, min = 0, max = 6, doc = "How many pixels the screen jumps" },
  chunks = { 7, min = 0, max = 60, step = 1, doc = "Pieces that a blow knocks off" },
}

-- One unit is one pixel of the art. Bloom would add colours that are not in the palette.
fx.scene { background = "#140c24", bloom = 0, camera = { position = vec3(0, 0, 100), height = 90 } }

local C = {
  k = rgb "#140c24", n = rgb "#261b45", v = rgb "#43306b", p = rgb "#70428a", m = rgb "#b8568c", o = rgb "#f7894f",
  y = rgb "#ffd95e", w = rgb "#ffffff", c = rgb "#f7e3c0", t = rgb "#c9957e", r = rgb "#e8373f", d = rgb "#8f1f47",
  g = rgb "#5fb05a", f = rgb "#28605a", b = rgb "#3f6fd1", s = rgb "#94dcf0",
}
-- The sprite sheet: a letter for each pixel. Outlines are added as it is drawn.
local SHEET = [[
         rrrrrrrr                    rrrrrrrr                               w
      oooorrrrrcccrr              oooorrrrrcccrr                           ws
    ooowwwoorrrccccrrr          ooowwwoorrrccccrrr          rrrr          wws
   ooowwwwwrrrrrctrrrrd        ooowwwwwrrrrrctrrrrd       rrooorr        wws
  ooorwwwwcrrrrrrrrrrrdd      ooorwwwwcrrrrrrrrrrrdd     rrrddswwws      wws      rrrrrrrr
 oorrrcwwccrrrrrrrrrccddd    oorrrcwwccrrrrrrrrrccddd    rdd swwwwss    wws     rrrrroooorrswwws
 orrrrrcccrrrrrrrrrcccctd    orrrrrcccrrrrrrrrrcccctd   rd  bswwsssss   wws       ddrrdddswwwwwss
wcrrrrrrrrrrrccrrrrrccttdd  wcrrrrrrrrrrrccrrrrrccttdd  d   bsssssssss wws          dd  bswwwsssss
wccrrrrrrrrrcccctrrrrttddd  wccrrrrrrrrrcccctrrrrttddd      bbsskkkkkk wws              bssssssssss
ccrrrrrrrrrrrcttrrrddddddd  ccrrrrrrrrrrrcttrrrddddddd      bbsskykkyk ws               bbssskkkkkk
drrrrrrrrrrrrrrddddddddddd  drrrrrrrrrrrrrrddddddddddd      bbbsskksskyyy         rrr   bbssskykkyk
 dddddddddddddddddddddddd    dddddddddddddddddddddddd        bbbsskssyyoyo      rrrrrrrr bbbsskkss
   vvvkkkkkkkkkkkkkkvvv        vvvkkkkkkkkkkkkkkvvv        rrrrrrrrr  ss         rrrrrrrrrrrrrrss
     kkttttttkkkttttt            tttttttttttttttt         rrdswrrrrbbsws           ddddrrbswsrrb   y
     wkkktttkkwwttttt        c   kktttttttkkttttt  cc    rrdbsssbbbbbss          ddddddvbbssssbsswsyowwwwwwwwwww
    cwwkkccckkwwcccttt       cc ccckkccckkcccccttt ct    rddbbssssbb               ddd vbbbbssssssbyossssssssss
    cwwkwcccwkwwcccttt        ctckkccccccckkccctttctt   rrddvbbbbbbb                   vbbbbbbb    o
  c ccccccccccccccctttcc        cccckkkkcccccccttt      rdddvoooyyoo                  vvoooyyoo
 cctcckkkkkkkkkccccttkcct       ccckwkkwkccccccttt      rdd vvbbbbbbb                vvbbbbbbbbbb
 cttckkwkkkkwkkkccctttktt       ccckkkkkkcccccttt       dd  vbbv vbbbb             vvbbbv  vvbbbss
    cckkdrrdkkkcccttt           ccckdrrdkcccccttt          vbbv   vbss           bsbbbv      vbsss
     ccccccccccctttt             ccckrrkcccctttt           bss     bss          bssbv         bss
    ttttt     tttttt           cctttt     ttttt           bss      bss          bss           bss
   ccctt     ccctttt           cctt       cccttt          bsss     bssws        bs            bssws
 www    ww  wwww  wwww  ww ww wwwww  www  wwwww  www   www
ww ww  www     ww    ww ww ww ww    ww       ww ww ww ww ww
ww ww   ww     ww    ww ww ww wwww  wwww     ww ww ww ww ww
ww ww   ww   www   www  wwwww    ww ww ww   ww   www   wwww
ww ww   ww  ww       ww    ww    ww ww ww   ww  ww ww    ww
ww ww   ww  ww       ww    ww    ww ww ww  ww   ww ww    ww
 www   wwww wwwww wwww     ww wwww   www   ww    www   www]]
local cells = {}
for y, row in ipairs(SHEET:split("\n")) do
  for x = 1, #row do cells[(y - 1) * 120 + x] = C[row:sub(x, x)] end
end

local GROUND, TARGET, FPS, KNIGHT, floor = -27, vec3(11, -14, 0), 20, 2, math.floor
local struck, heavy, swing = -9, false, -1 -- The last blow: its time, whether it was critical, and its direction.
local lands, health, shown = -9, 1, 1 -- When the monster drops in, its health, and the bar that lags behind that.

local function snap(v) return vec3(floor(v.x) + 0.5, floor(v.y) + 0.5, 0) end
local function frame(since) return floor((fx.time - since) * FPS) end
local function key(list, n) return list[math.clamp(n + 1, 1, #list)] end

-- The colour at q, or nil, in a part of the sheet whose bottom left cell is in that column and row.
local function cell(q, column, row, width, height)
  if q.x >= 0 and q.x < width and q.y >= 0 and q.y < height then
    return cells[(row - 1 - floor(q.y)) * 120 + column + floor(q.x)]
  end
end

-- A layer's paint(p, q) gives a colour, or nil, for the big pixel at q from the particle. Nothing is ever blended.
local function layer(name, order, paint, fields)
  fields.name, fields.order, fields.interpolate = name, order, false
  fields.pixel = function(p, f)
    local color = paint(p, snap(f.position) - snap(p.position))
    return color or C.k, color and 1 or 0
  end
  return fx.emitter(fields)
end

local function outlined(paint)
  return function(p, q)
    local x, y = vec3(1, 0, 0), vec3(0, 1, 0)
    return paint(p, q) or (paint(p, q + x) or paint(p, q - x) or paint(p, q + y) or paint(p, q - y)) and C.k
  end
end

local function pines(q, every, top)
  local tree = floor(q.x / every) + 0.5
  local down = top + tree * tree * every * every / 150 + floor(tree * 7.3) % 5 - q.y
  return down > 0 and math.abs(q.x % every - floor(every / 2)) < down * 0.27 + floor(down % 4) * 0.4 - 0.3
end

layer("backdrop", 0, function(_, q)
  local deep, n = GROUND - q.y, frame(struck)
  if heavy and n < 2 then -- A critical hit swaps the world for speed lines.
    local from = q - TARGET
    local ray = noise.perlin(50 + 14 * math.atan2(from.y, -from.x), 7.3 * n + 0.4)
    return ray * from:length() > 40 + 4 * n and C.d or C.k
  elseif deep > q.x * q.x % 7 % 3 - 2 then -- Grass, over a wall of stones.
    local tuft = deep - math.abs(q.x % 6 - 3) + floor(q.x / 6) ^ 2 % 3
    if tuft < 5 then return tuft < 1 and C.g or tuft < 4 and C.f or C.k end
    local x, y = (q.x + floor(deep / 6) * 7) % 12, deep % 6
    return (x * y == 0 or x % 10 == 1 and y % 4 == 1) and C.k or y == 1 and deep < 12 and C.v or C.n
  elseif pines(q, 17, -19) then return C.n
  elseif pines(q - vec3(3, 0, 0), 7, -14) then return C.v
  elseif q.y < 32 * noise.perlin(9.3 + q.x / 26, 0.4) + 5 * noise.perlin(50 + q.x / 6, 0.4) - 21 then return C.p
  elseif q:distance(vec3(-48, 28, 0)) < 7.5 and q:distance(vec3(-45, 30, 0)) > 6.4 then return C.c
  end
  local cloud, dither = 14 * noise.perlin(20 + (q.x + floor(fx.time % 10240)) / 40, 9 + q.y / 4), (q.x + q.y) % 2
  return key({ C.o, C.m, C.p, C.v, C.n }, floor((q.y + cloud + 2 * dither + 2) / 11))
end, { bursts = { { count = 1 } }, init = { lifetime = math.huge, scale = vec3(260, 120, 1) } })

local chunks = layer("chunks", 1, outlined(function(p, q)
  local side, blink = 2 + p.id % 3 * 0.6, p.progress > 0.75 and frame(0) % 2 == 0
  if blink or math.min(q.x, q.y) < 0 or math.max(q.x, q.y) >= side then return nil end
  return key(p.id % 4 == 0 and { C.t, C.c, C.w } or { C.d, C.r, C.o }, q.y)
end), {
  init = { lifetime = { 0.9, 1.4 }, size = 12, velocity = { vec3(-50, 50, 0), vec3(130, 160, 0) } },
  process = { force.gravity(420), collide.plane { position = vec3(0, GROUND, 0), bounce = 0.55, friction = 0.3 } },
})

-- Each list is an animation, with a key for each frame since the blow. Its first keys hold still: the hit-stop.
local SQUASH, KNOCK = { 0.75, 0.75, 0.8, 1.2, 1, 0.9, 0.9, 1.3, 1.1, 1 }, { 2, 3, 7, 10, 12, 13, 13, 12, 8, 3, 0 }
local HOP, LUNGE = { 0, 0, 3, 5, 6, 5, 3, 0 }, { 14, 16, 17, 17, 17, 13, 7, 2, 0 }

layer("fighters", 2, outlined(function(p, q)
  local n = frame(struck)
  q = q * vec3(1 / p.wide, p.wide, 1) + vec3(13, 0.5, 0)
  if p.id == KNIGHT then return cell(q, n < 5 and 81 or 57, 24, n < 5 and 32 or 22, 24) end
  local color = cell(q, n < 9 and 29 or 1, 24, 26, 24)
  return color and key({ C.w, C.r, color }, n)
end), {
  bursts = { { count = 2 } },
  attributes = { wide = 1 },
  init = { lifetime = math.huge, size = 76 },
  process = function(p)
    local n, breath = frame(struck), 1 + floor(fx.time * 4 + p.id) % 2 * 0.04
    p.position, p.wide = vec3(key(LUNGE, n) - 32, GROUND, 0), breath
    if p.id == KNIGHT then return end
    local away = vec3(key(KNOCK, n), key(HOP, n), 0) * (heavy and 2 or 1)
    p.position = vec3(14, GROUND + math.max(-frame(lands), 0) * 14, 0) + away
    p.wide = breath * key(SQUASH, n) * key({ 0.8, 1.5, 1.3, 0.85, 1 }, frame(lands) + 1)
  end,
})

-- A disc with another bitten out of it. The bite swings round and closes in, so the arc thins toward its tip.
local BITE = { vec3(-0.36, -0.16, 0), vec3(-0.36, 0.06, 0), vec3(-0.2, 0.12, 0), vec3(-0.07, 0.08, 0) }
local slashes = layer("slashes", 3, function(p, q)
  q = quat.axis_angle(vec3(0, 0, 1), p.tilt) * q / (p.size * vec3(0.48, 0.26 * math.sign(p.tilt), 1))
  local depth = q:distance(key(BITE, floor(p.age * FPS))) - 1.03
  return q:length() < 1 and depth > 0 and key({ C.b, C.s, C.s, C.w }, floor(depth * 22))
end, { attributes = { tilt = 0 }, init = { lifetime = 4 / FPS } })

-- A star grows, then is hollowed out until only its cooling points are left.
local stars = layer("stars", 4, function(p, q)
  local n, turn, out = floor(p.age * FPS), math.atan2(q.y, q.x) / math.pi * 4 + p.id * 0.37, 2 * q:length() / p.size
  local reach = 0.3 + math.abs(turn % 1 * 2 - 1) ^ 3 * (math.round(turn) % 2 == 0 and 0.7 or 0.4)
  local depth = out / (reach * key({ 0.6, 0.9, 1 }, n))
  return depth < 1 and out >= key({ 0, 0, 0.26, 0.45, 0.62 }, n)
    and key({ C.w, C.y, C.o, C.r }, floor(depth * 2.2 + key({ 0.7, -0.2, 0, 0.6, 1 }, n)))
end, { init = { lifetime = 5 / FPS } })

-- Each digit is a particle, so a number ripples as it bounces.
local digits = layer("digits", 5, outlined(function(p, q)
  local n = floor(p.age * FPS)
  q = q / (p.zoom + key({ 0.8, 0.3, 0 }, n)) + vec3(2.51, 3.51, 0)
  if not cell(q, 1 + 6 * p.frame, 31, 5, 7) or p.progress > 0.8 and frame(0) % 2 == 0 then return nil end
  return n < 1 and C.w or key(p.zoom > 1 and { C.r, C.o, C.y, C.y, C.w } or { C.s, C.w }, floor(q.y * 0.7))
end), {
  attributes = { zoom = 1 },
  init = function(p) p.lifetime, p.size = 0.5 + 0.3 * p.zoom, 26 end,
  process = { force.gravity(560), collide.plane { position = vec3(0, 10, 0), bounce = 0.55 } },
})

layer("health", 6, outlined(function(_, q)
  local x, y, along = math.abs(q.x), math.abs(q.y), (q.x + 30) / 60
  if x > 31 or y > 3 or x + y > 33 then return nil end
  if x > 29 or y > 1 then return (x == 31 or y == 3) and (q.y < 0 and C.t or C.c) or C.k end
  return along < math.min(health, shown) and key({ C.d, C.r, C.o }, q.y + 1) or along < shown and C.w or C.n
end), {
  bursts = { { count = 1 } },
  init = { lifetime = math.huge, scale = vec3(70, 14, 1) },
  process = function(p) p.position = fx.camera.target + vec3(44, 38, 0) end,
})

-- A blow is a short timeline of its own, so blows may overlap.
local function strike(critical)
  if fx.time < lands or health <= 0 then return end
  struck, heavy, swing = fx.time, critical or math.random() < params.critical, -swing
  local zoom = heavy and 2 or 1
  local damage = tostring(math.random(42, 79) * zoom ^ 2)
  health = health - tonumber(damage) / 620
  slashes:emit(1, { position = TARGET + vec3(-7 - 3 * zoom, 3, 0), size = 44 + 30 * zoom, tilt = 0.3 * swing })
  stars:emit(1, { position = TARGET, size = 16 + 26 * zoom })
  chunks:emit(params.chunks * zoom, { position = TARGET + vec3(4, 5, 0) })
  local slain = health <= 0
  for i = 1, #damage do
    local velocity = vec3(heavy and 0 or 50, 80 + 25 * zoom, 0)
    local place = vec3(2 - 14 * zoom + i * (6 * zoom + 0.02 * velocity.x), 11, 0)
    digits:emit(1, { position = place, velocity = velocity, frame = tonumber(damage:sub(i, i)), zoom = zoom })
    fx.wait(0.02)
  end
  if not slain then return end
  fx.wait(0.2)
  lands = fx.time + 1.3
  for i = 1, 6 do
    local place = TARGET + vec3(16 * zoom - 2, 6, 0) + random.on_sphere() * vec3(3 * i, 2 * i, 0)
    stars:emit(1, { position = place, size = 76 - 9 * i })
    chunks:emit(params.chunks, { position = place })
    fx.wait(0.07)
  end
  fx.wait(0.3)
  health = 1
end

-- The camera shakes by whole pixels, and never glides, so the grid holds.
local JOLT = { vec3(1, -0.5, 0), vec3(-1, 0.5, 0), vec3(0.5, 0.5, 0), vec3(-0.3, 0, 0), vec3(0, 0, 0) }
fx.on("step", function(dt)
  local jolt = key(JOLT, frame(fx.time < lands and struck or math.max(struck, lands))) * params.shake
  local centre = vector.floor(jolt * (heavy and 2 or 1) + vec3(0.5, 0.5, 0))
  fx.camera.position, fx.camera.target = centre + vec3(0, 0, 100), centre
  fx.camera:cut()
  if frame(struck) > 5 then shown = shown + math.clamp(health - shown, -0.8 * dt, 2 * dt) end
end)

fx.on("click", function() fx.run(strike) end)
fx.run(function()
  while true do
    for blow = 1, 3 do
      fx.wait(params.pause + (blow == 3 and 0.2 or 0))
      fx.run(function() strike(blow == 3) end)
    end
    fx.wait(0.7)
    fx.wait(math.max(lands - fx.time, 0))
  end
end)
