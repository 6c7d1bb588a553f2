-- The standard libraries are there, nothing reaches outside, and globals behave as in any Lua.
local check = require("lib.check")

strength = 1
local e = fx.emitter { init = { lifetime = 9 }, process = function(p) p.size = strength + math.sin(0) end }
e:emit(1)

check.run(function()
  for _, name in ipairs { "math", "string", "table", "bit32", "utf8", "coroutine", "vector", "buffer" } do
    check.equal(type(_G[name]), "table")
  end
  for _, name in ipairs { "io", "debug", "dofile", "load", "loadfile", "loadstring" } do check.equal(_G[name], nil) end
  for name in pairs(os) do assert(name == "clock" or name == "time") end

  check.at(0.2)
  check.equal(check.only(e).size, 1)
  check.near(os.clock(), 0.2, 1e-12)
  check.near(os.time(), 0.2, 1e-12)
  strength = 2
  check.at(0.4)
  check.equal(check.only(e).size, 2)
  math.sin = function() return 5 end
  check.at(0.6)
  check.equal(check.only(e).size, 7)

  -- However an error is caught, it is a string.
  local function bad() e.rate = -1 end
  check.equal(type(select(2, pcall(bad))), "string")
  check.equal(select(2, xpcall(bad, type)), "string")
  check.equal(type(select(2, coroutine.resume(coroutine.create(bad)))), "string")
  check.equal(select(2, pcall(string.find)):sub(1, 16), "invalid argument")
  local thrown = {}
  check.equal(select(2, pcall(error, thrown)), thrown)
  check.equal(select("#", pcall(function() return nil, nil end)), 3)
  check.equal(select(2, xpcall(math.max, error, 3, 4)), 4)

  local list = { 3, 1, 2 }
  table.sort(list)
  check.equal(table.concat(table.move(list, 1, 3, 2)), "1123")
  check.equal(("a.b"):find(".", 1, true), 2)
  check.equal(select(3, ("key=1"):find("(%w+)=")), "key")
  check.equal(#("a,b,c"):split(","), 3)
  local text, part = string.rep("a", 2 ^ 17) .. "b", string.rep("a", 2 ^ 16) .. "b"
  check.equal(text:find(part, 1, true), 2 ^ 16 + 1)
end)
