-- What the scripts in the folder above assert with.
local check = {}

local running = 0

---Runs `body` as a timeline. The test passes only when every such timeline has reached its end.
function check.run(body)
  running = running + 1
  fx.run(function()
    body()
    running = running - 1
    if running == 0 then print("done") end
  end)
end

---Runs `body` in a script that needs no particles.
function check.alone(body)
  fx.emitter { name = "unused" }
  check.run(body)
end

fx.on("step", function(dt) check.dt = dt end)

---Waits until the step that ends at `time` is over. Multiples of 0.2 end a step at every `hz` tried.
function check.at(time)
  fx.wait(time - fx.time)
  fx.wait(0)
end

function check.equal(actual, expected)
  if actual ~= expected then error(tostring(actual) .. " should be " .. tostring(expected), 2) end
end

local function gap(a, b)
  if typeof(a) == "quat" then
    return gap(a * vec3(1, 0, 0), b * vec3(1, 0, 0)) + gap(a * vec3(0, 1, 0), b * vec3(0, 1, 0))
  end
  return typeof(a) == "vector" and a:distance(b) or math.abs(a - b)
end

---For numbers, vectors and rotations. NaN is near nothing.
function check.near(actual, expected, tolerance)
  if gap(actual, expected) <= (tolerance or 1e-4) then return end
  error(tostring(actual) .. " should be near " .. tostring(expected), 2)
end

---`count` of `trials` is within 4.5 standard deviations of what `probability` predicts.
function check.share(count, trials, probability)
  if math.abs(count - trials * probability) <= 4.5 * math.sqrt(trials * probability * (1 - probability)) then return end
  error(count .. " of " .. trials .. " is too far from a share of " .. probability, 2)
end

function check.fails(text, action)
  local ok, message = pcall(action)
  if ok or not string.find(message, text, 1, true) then
    error("expected an error with '" .. text .. "', and got " .. tostring(message), 2)
  end
end

local FIELDS = {
  "id", "kind", "age", "progress", "leg", "index", "count", "position", "rotation", "velocity", "spin",
  "direction", "size", "scale", "angle", "roll", "frame", "color", "alpha", "lifetime",
}

---A copy of each live particle, in order of id, with the custom attributes that are named.
function check.rows(emitter, ...)
  local rows, custom = {}, { ... }
  emitter:each(function(p)
    local row = {}
    for _, name in ipairs(FIELDS) do row[name] = p[name] end
    for _, name in ipairs(custom) do row[name] = p[name] end
    rows[#rows + 1] = row
  end)
  table.sort(rows, function(a, b) return a.id < b.id end)
  return rows
end

---The particle of an emitter that has just one.
function check.only(emitter, ...)
  local rows = check.rows(emitter, ...)
  if #rows ~= 1 then error("there are " .. #rows .. " particles, not one", 2) end
  return rows[1]
end

function check.count(rows, holds)
  local count = 0
  for _, row in ipairs(rows) do
    if holds(row) then count = count + 1 end
  end
  return count
end

return check
