-- The Luau that the language server can parse. It runs, and the server must find no fault in it.
fx.emitter {}

local n = 7 // 2 + 0b101 + 0xff + 1e-3
n += 1 n -= 1 n *= 2 n /= 2 n //= 1 n %= 100 n ^= 1
for i = 1, 3 do
  if i == 2 then continue end
  n += i
end
repeat
  n -= 1
  if n > 5 then continue end
until n < 0
for key, value in { a = 1 } do print(key, value) end
print(`n is {n}`, "\x41\u{e9}\z
  \65")

local v = 2 * vec3(1, 2, 3) / 2 - vector.one * vector.create(1, 2)
v += quat.identity * v
print((1 / v):length(), (v // 2).x, (-v).y, vector.angle(v, vector.one, v), vector.max(v, v, v):dot(v))

local a, b = unpack { 1, 2 }
print(table.unpack(table.move({ a, b }, 1, 2, 2)), table.pack(1, nil).n, table.find({ 1 }, 1, 1), #table.create(3))
print(table.isfrozen(table.freeze(table.clone { 1 })), rawlen {}, select("#", 1), next {}, table.maxn { 1 })
print(math.noise(0.5), math.noise(0.5, 1.5, 2.5), math.log(8, 2), math.log10(10), math.atan2(1, 2), math.pow(2, 3))
print(math.isnan(math.nan), math.tau, math.clamp(n, 0, 1), math.random(n // -1), math.ldexp(1, 2), math.cosh(1))
print(("a,b"):split()[1]:upper(), string.unpack("<i4", string.pack("<i4", 5)), ("%*"):format(v), tonumber("ff", 16))
print(bit32.bxor(bit32.lshift(1, 4), n), utf8.char(233), utf8.len("é"), os.clock(), os.time())
for place, code in utf8.codes("é") do print(place + code) end

local bytes = buffer.create(8)
buffer.writef32(bytes, 0, 1.5)
print(buffer.readf32(bytes, 0) * buffer.len(bytes), typeof(bytes), type(v) == "vector")

local Class = {}
Class.__index = Class
function Class.new(x) return setmetatable({ x = x }, Class) end
function Class:double() return self.x * 2 end
print(Class.new(1):double(), getmetatable(Class.new(1)) == Class)

print(pcall(error, "a", 0), xpcall(math.max, print, 1, 2), assert(tonumber("1")) + 1, collectgarbage("count"))
print(coroutine.close(coroutine.create(print)), coroutine.isyieldable(), getfenv(1) == _G, package.loaded.math)

local wanted = n > 0
fx.emitter {
  select = function(p) return p.id > 1 and 1 end,
  init = { size = { 1, 2 }, wanted and shape.box(), { color = "#f80" } },
  target = wanted and { alpha = 0 },
  process = { force.drag(1), wanted and force.gravity(), { { function(p, dt) p.size += dt end } } },
  complete = { wanted and function(p) p:restart() end },
  pixel = { { fx.look.rim() }, wanted and function(_, f) return f.color, f.alpha / 2 end },
}

function math.twice(x) return x * 2 end
function shape.dot() return function(p) p.size = math.twice(p.size) end end
