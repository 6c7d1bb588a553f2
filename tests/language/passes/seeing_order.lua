-- An entry sees each particle as it stood before that entry began, after the earlier ones ran for all kinds.
local check = require("lib.check")

local function once(count, fields)
  fields.bursts, fields.init = { { count = count } }, { lifetime = 9, size = 0, fields.init }
  return fx.emitter(fields)
end
local function count_steps(p) p.size = p.size + 1 end

local earlier, later, e = once(1, { process = count_steps }), nil, nil
e = once(4, {
  attributes = { shared = 0, own = 0, others = vec3(0, 0, 0), ages = vec3(0, 0, 0) },
  select = function(p) return p.id % 2 + 1 end,
  kinds = {
    fx.kind { process = function(p) p.own, p.frame = e:sum("frame") - 4 * p.size, p.size + 1 end },
    fx.kind { process = function(p) p.own = e:sum("frame") - 4 * p.size end },
  },
  process = {
    count_steps,
    function(p)
      p.frame, p.angle, p.shared = p.size, p.size, 0
      for q in p:near(1) do p.shared = p.shared + q.size - q.angle end
      local first, last = earlier:get(1), later:get(1)
      if first then p.others, p.ages = vec3(first.size, p.size, last.size), vec3(first.age, p.age, last.age) end
    end,
  },
})
later = once(1, { process = count_steps })

-- Newborns see those of earlier steps, and none of their own, of any emitter.
local stream
stream = fx.emitter {
  attributes = { at_init = 0, in_step = -1, of_earlier = 0 },
  init = function(p) p.lifetime, p.at_init, p.of_earlier = 9, stream:sum("alpha"), earlier:sum("alpha") end,
  process = function(p) if p.in_step < 0 then p.in_step = stream:sum("alpha") end end,
}
stream:emit(3)

-- A particle that has been killed is not seen, but one whose time is up is, until it has completed.
local graves = fx.emitter { init = { lifetime = 9 } }
local mortal
mortal = once(3, {
  init = function(p) p.lifetime = 0.2 end,
  process = {
    function(p) if p.id == 1 and p.age > 0.199 then p:kill() end end,
    function(p) p.size = mortal:sum("alpha") end,
    function(p) if p.id == 2 and p.age > 0.199 then p:kill() end end,
  },
  complete = function(p) graves:emit(1, { size = p.size, frame = mortal:sum("alpha") }) end,
})

check.run(function()
  check.at(0.2)
  stream:emit(2)
  check.at(0.4)
  for _, row in ipairs(check.rows(e, "shared", "own", "others", "ages")) do
    -- Each of three others has been counted in this step, and has not yet copied the count.
    check.equal(row.shared, 3)
    -- The first kind's two particles have each added one before the second kind's entry begins.
    check.equal(row.own, row.id % 2 == 0 and 0 or 2)
    check.equal(row.others, vec3(row.size, row.size, row.size - 1))
    check.near(row.ages, vec3(0.4, 0.4, 0.4 - check.dt))
  end
  for _, row in ipairs(check.rows(stream, "at_init", "in_step", "of_earlier")) do
    check.equal(vec3(row.at_init, row.in_step, row.of_earlier), row.id <= 3 and vec3(0, 0, 0) or vec3(3, 3, 1))
  end
  local rows = check.rows(graves)
  check.equal(vec3(rows[1].size, rows[2].size, rows[3].size), vec3(3, 2, 2))
  check.equal(graves:sum("frame"), 3)
end)
