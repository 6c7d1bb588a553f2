-- A portal: a vortex that falls away to a point of light, inside a burning rim and a ring of runes.
-- Its patterns repeat every two seconds, so `ennead render portal --time 2 --loop` bakes it with no seam.

local params = fx.params {
  twist = { 2.2, min = -4, max = 4, doc = "How tightly the vortex winds" },
  flames = { 1, min = 0, max = 1.2, doc = "How far the rim burns" },
  sparks = { 130, min = 0, max = 600, doc = "Thrown off the rim each second" },
  inner = { "#40b0ff", doc = "The colour of the vortex and the runes" },
  outer = { "#ff9030", doc = "Of the rim and its sparks" },
  side = { 0.35, min = -0.8, max = 0.8, doc = "The angle that it is seen from; 0 is face on" },
}

local LAP, RADIUS, RUNES = 2, 3, 36
local TURN, FACING, FLAT = 2 * math.pi, vec3(0, 0, 1), vec3(1, 1, 0)

fx.scene {
  background = "#04030b",
  bloom = 0.8,
  prewarm = LAP,
  camera = { position = quat.euler(-params.side / 3, params.side, 0) * FACING * 13.4, target = vec3(0, 0, 0) },
}

local function around(angle) return vec3(math.cos(angle), math.sin(angle), 0) end

-- A whole ramp from one colour, as in a fire: deep and pure where it is cool, and pale where it is hot.
local function burn(color, heat)
  local purity = 0.35 + 0.5 / (heat * heat + 0.15)
  return vec3(color.x ^ purity, color.y ^ purity, color.z ^ purity) * (2 * heat * heat)
end

-- Particles loop by themselves, but a pattern must be made to. This is noise round a circle, which turns by `spin`
-- and slides by `flow` in each lap. Of two copies a lap apart, one fades in as the other fades out.
local function swirl(angle, size, along, spin, flow)
  local t = fx.time / LAP % 1
  local function copy(age) return noise.simplex(around(angle - spin * age) * size + FACING * (along - flow * age)) end
  return copy(t) * math.cos(t * TURN / 4) + copy(t - 1) * math.sin(t * TURN / 4)
end

-- Being not quite solid, and first in order, it does not hide the comets that fall in behind it.
fx.object {
  name = "vortex", mesh = mesh.polygon(48), scale = 2 * RADIUS, lit = false, alpha = 0.999, order = -1,
  pixel = function(_, f)
    -- The disc is flat. For depth, solve for where the line of sight would meet a cone behind it.
    local start, slant = f.position / RADIUS, f.view * FLAT / math.max(math.abs(f.view.z), 0.1)
    local a, b, c = 1 - slant:dot(slant), 1 - start:dot(slant), 1 - start:dot(start)
    local at = start - slant * (c / (b + math.sqrt(math.max(b * b - a * c, 1e-8))))
    local far = at:length()
    local deep = -math.log(far + 0.02)
    local angle = math.atan2(at.y, at.x) - deep * params.twist
    local arms = swirl(angle, 1.1, deep * 0.9, 2.5, 1.2)
    local wisps = swirl(angle, 2.6, deep * 2.5 + arms * 0.6, 3, 4)
    local grain = swirl(angle, 8, deep * 6 + wisps * 0.6, 3, 8)
    local vein = math.exp(-12 * math.abs(arms + 0.25 * wisps + 0.08 * grain - 0.45))
    local level = math.max(0.35 + 0.36 * arms + 0.15 * wisps + 0.07 * grain + 0.3 * vein, 0)
    local heat = level * math.smoothstep(1.15, 0.65, far) * (1.2 - 0.45 * far) + 0.011 / (far * far + 0.005)
    return burn(params.inner, heat) + params.inner * vec3(4, 0, 0.45) * (level * level * far), 1
  end,
}

fx.object {
  name = "rim", mesh = mesh.ring { inner = 0.55 }, scale = 3 * RADIUS, lit = false, blend = "add",
  pixel = function(_, f)
    local out = f.position:length() / RADIUS - 1
    local angle = math.atan2(f.position.y, f.position.x) + 1.1 * out
    local big = swirl(angle, 3, out * 3, 1.5, 4)
    local fine = swirl(angle + 0.1 * big, 7, out * 8, 1.5, 9) + swirl(angle + 0.1 * big, 15, out * 20, 1.5, 18) / 3
    local edge = out + 0.018 * big + 0.012 * fine
    local fuel = edge > 0 and 1 - edge / (0.01 + 0.25 * params.flames) or 1 + edge * 22
    local heat = (0.68 * fuel + 0.26 * big + 0.24 * fine) * math.smoothstep(-0.6, 0.2, fuel)
    local seam = math.exp(-90 * math.abs(edge))
    return burn(params.outer, math.max(heat, 0) + 0.7 * seam), math.smoothstep(0.14, 0.3, heat + seam)
  end,
}

local function stroke(at, from, to)
  local way = to - from
  return at:distance(from + way * math.clamp((at - from):dot(way) / way:dot(way), 0, 1))
end

-- One rune after another is written round the circle, and cools until its turn comes again.
fx.emitter {
  name = "runes",
  rate = RUNES / LAP,
  align = "rotation",
  blend = "add",
  init = function(p)
    local angle = p.id % RUNES * TURN / RUNES
    p.position, p.angle, p.size, p.lifetime = around(angle) * (1.42 * RADIUS), angle - TURN / 4, 0.56, LAP
  end,
  process = over_life {
    alpha = { { 0, 0 }, { 0.02, 1 }, { 0.2, 0.55 }, { 0.9, 0.35 }, { 1, 0 } },
    size = { { 0, 1.6 }, { 0.08, 1 } },
  },
  -- A stave and two twigs. Random draws are the same all over a particle, so each has a rune of its own.
  pixel = function(p, f)
    local at = f.uv * 2 - FLAT
    local near = stroke(at, vec3(0, -0.7, 0), vec3(0, 0.7, 0))
    for side = -1, 1, 2 do
      local root = vec3(0, math.random(-1, 1) * 0.35, 0)
      local tip = root + vec3(0.45, math.random() < 0.5 and 0.35 or -0.35, 0)
      local last = math.random() < 0.4 and vec3(0, math.clamp(2 * tip.y - root.y, -0.7, 0.7), 0) or root
      local here = vec3(math.random() < 0.3 and math.abs(at.x) or at.x * side, at.y, 0)
      near = math.min(near, stroke(here, root, tip), stroke(here, tip, last))
    end
    return burn(params.inner, 1.8 * p.alpha), math.smoothstep(0.12, 0.02, near)
  end,
}

-- On a ring, u runs round and v outward. The brightest part keeps pace with the newest rune.
fx.object {
  name = "circles", mesh = mesh.ring { inner = 0.8 }, scale = 3.16 * RADIUS, lit = false, blend = "add",
  pixel = function(_, f)
    local fresh = (f.uv.x - fx.time / LAP % 1) % 1
    local heat = 0.45 + fresh ^ 5 * math.smoothstep(1, 0.98, fresh)
    return burn(params.inner, heat), math.smoothstep(0.042, 0, math.abs(math.abs(f.uv.y - 0.5) - 0.33))
  end,
}

fx.emitter {
  name = "sparks",
  rate = params.sparks,
  blend = "add",
  trail = { seconds = 0.14, width = 0.025 },
  init = function(p)
    local out = around(random.between(0, TURN))
    p.position = out * RADIUS
    p.velocity = FACING:cross(out) * random.between(3, 7) + (out + random.in_sphere()) * 1.4
    p.size, p.lifetime, p.color = 0.07, random.between(0.4, 1.1), burn(params.outer, random.between(1, 1.5))
  end,
  process = { force.drag(1.5), force.attract { strength = 3.5 }, over_life { alpha = { 1, 1, 0 } } },
}

-- Each circles on a tilted orbit, and then falls to the tip of the cone.
fx.emitter {
  name = "comets",
  rate = 6 / LAP,
  blend = "add",
  trail = { seconds = 0.45, width = { 0.09, 0.03, 0 } },
  init = function(p)
    local tilt = quat.axis_angle(around(random.between(0, TURN)), 0.45)
    p.rotation = tilt * quat.axis_angle(FACING, p.id % 6 * -TURN / 6)
    p.position, p.size, p.lifetime = p.rotation * around(0) * (1.3 * RADIUS), 0.4, 1.9
  end,
  process = function(p)
    local fall = p.progress ^ 3
    p.position = (p.rotation * around(3.5 * p.age + 5 * fall) * (1.3 * RADIUS)):lerp(FACING * -RADIUS, fall)
    p.color, p.alpha = params.inner * 5, math.min(4 * p.progress, 1)
  end,
}
