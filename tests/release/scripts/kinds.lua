-- Kinds by weight, by `select` and by name, into pools with and without room.
local function kinds()
  return {
    fx.kind { name = "a", weight = 3, init = { size = { 1, 2 } } },
    fx.kind { name = "never", weight = 0 },
    fx.kind { name = "b", weight = 0.7, target = { alpha = { 0, 0.5 } }, ease = "quad_out" },
    fx.kind { name = "c", init = function(p) p.draw_of_kind = math.random() end },
  }
end

local function emitter(fields)
  fields.rate, fields.kinds, fields.attributes = 200, kinds(), { draw = 0, draw_of_kind = 0 }
  fields.init = { lifetime = { 0.3, 0.8 }, draw = { 0, 1 } }
  return fx.emitter(fields)
end

local weighted = emitter { name = "weighted" }
emitter { name = "full", capacity = 42 }
local selected = emitter {
  name = "selected",
  select = function(p)
    local drawn = math.random()
    if drawn < 0.2 then return nil end
    if drawn < 0.5 then return "never" end
    return p.id % 4 + 1
  end,
}

fx.on("step", function()
  weighted:emit(1, { kind = "never" })
  weighted:emit(2)
  selected:emit(1, { kind = "c", draw = { 2, 3 } })
end)

local many = {}
for n = 1, 100 do
  many[n] = fx.kind { weight = n % 7 }
end
fx.emitter { name = "many", rate = 300, kinds = many }
