-- The swirl hook at LuaJIT's best: FFI structs, with the vectors expanded by hand.
-- Prints the best time for one particle's step, in nanoseconds.
local ffi = require("ffi")
local sqrt, clock = math.sqrt, os.clock
local COUNT, DT = tonumber(arg[1]), 1 / 60

local function step(particles)
  for i = 0, COUNT - 1 do
    local p = particles[i]
    local age = p.age + DT
    local vx, vy, vz = p.vx, p.vy, p.vz
    local x, y, z = p.x + vx * DT, p.y + vy * DT, p.z + vz * DT
    local tx, ty, tz = -x, 3 - y, -z
    local distance = sqrt(tx * tx + ty * ty + tz * tz) + 0.1
    local pull, around, kept = 20 / (distance * distance * distance), 2 / distance, 1 - 0.3 * DT
    vx = (vx + (tx * pull + tz * around) * DT) * kept
    vy = (vy + ty * pull * DT) * kept
    vz = (vz + (tz * pull - tx * around) * DT) * kept
    if y < 0 and vy < 0 then vy = vy * -0.5 end
    p.x, p.y, p.z, p.vx, p.vy, p.vz = x, y, z, vx, vy, vz
    p.age, p.alpha = age, 1 - age / p.lifetime
    if age >= p.lifetime then p.age = 0 end
  end
end

local best = math.huge
for _, number in ipairs { "float", "double" } do
  jit.flush()
  local particles = ffi.new(("struct { %s x, y, z, vx, vy, vz, age, lifetime, alpha; }[?]"):format(number), COUNT)
  for i = 0, COUNT - 1 do
    local p = particles[i]
    p.x, p.y, p.z = math.random() * 10 - 5, math.random() * 6, math.random() * 10 - 5
    p.vx, p.vy, p.vz = math.random() * 2 - 1, math.random() * 2 - 1, math.random() * 2 - 1
    p.lifetime = 1000 + math.random() * 1000
  end
  for _ = 1, 40 do
    local started = clock()
    for _ = 1, 5 do
      step(particles)
    end
    best = math.min(best, (clock() - started) / 5)
  end
end
print(best / COUNT * 1e9)
