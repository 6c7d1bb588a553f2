-- Particle life. Each species likes or shuns each other, and not always in return. From that alone
-- come cells, snakes and chases.

local params = fx.params {
  particles = { 7000, min = 500, max = 30000, step = 500, doc = "How many" },
  reach = { 1, min = 0.3, max = 1.5, doc = "How far each feels" },
  kin = { 0.9, min = -1, max = 1, doc = "Its liking for its own species" },
  chase = { 0.4, min = -1, max = 1, doc = "Its liking for the next species" },
  whim = { 0.3, min = 0, max = 1, doc = "How much chance adds to each liking" },
  world = { 1, min = 1, max = 99, step = 1, doc = "Each number draws other chances" },
}

local SPECIES, CORE, BOX = 6, 0.3, vec3(24, 13.5, 0)

fx.scene { background = "#04040a", camera = { position = vec3(0, 0, 16), target = vec3(0, 0, 0) } }

local likes = {}
for a = 1, SPECIES do
  likes[a] = {}
  for b = 1, SPECIES do
    local usual = b == a and params.kin or b == a % SPECIES + 1 and params.chase or -0.15
    likes[a][b] = usual + params.whim * noise.simplex(vec3(a, b, params.world) * 7.3)
  end
end

fx.emitter {
  name = "life",
  bursts = { { count = params.particles } },
  wrap = BOX,
  attributes = { species = 1 },
  blend = "add",

  init = function(p)
    p.species = math.random(SPECIES)
    p.position = random.between(-BOX / 2, BOX / 2)
    p.lifetime, p.size = math.huge, 0.2
  end,

  process = function(p, dt)
    local liking, crowd, pull, push = likes[p.species], 0, vec3(0, 0, 0), vec3(0, 0, 0)
    for q, offset, distance in p:near(params.reach) do
      -- All push each other out of their core. Beyond it, the liking rises and falls away.
      local r, toward = distance / params.reach, offset / (distance + 1e-6)
      push = push + toward * math.min(r / CORE - 1, 0)
      pull = pull + toward * (liking[q.species] * math.max(1 - math.abs(2 * r - 1 - CORE) / (1 - CORE), 0))
      crowd = crowd + 1
    end
    -- A crowd pulls no harder than a few do, so bodies grow larger rather than denser.
    p.velocity = p.velocity * math.exp(-12 * dt) + (push * 14 + pull * (200 / (crowd + 10))) * dt
    p.color = hsv(p.species / SPECIES + 0.04, 0.75, 1) * (1.2 + math.min(p.velocity:length(), 3))
  end,
}
