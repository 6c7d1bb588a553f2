-- Replaces the native loop with the same in plain Lua. Each argument is a function.
function flow.sphere(args)
  local function current(a, b) return 2 * noise.perlin(a, b) - 1 end

  return function(p, dt)
    local radius, rise = args.radius(), args.birth_duration()
    if p.age < rise then
      p.position = p.direction * (radius * p.age / rise)
      return
    end
    local position = p.position
    if position:dot(position) == 0 then position = p.direction * radius end
    local q, t = position * args.frequency(), fx.time * args.time_scale()
    local push = args.strength()
      * vec3(current(q.y + t, q.z + 0.3 * t), current(q.z + 0.2 * t, q.x + t), current(q.x + 0.4 * t, q.y + 0.1 * t))
    local normal = position:normalize()
    p.position = (position + (push - normal * push:dot(normal)) * (args.speed() * dt)):normalize() * radius
  end
end
