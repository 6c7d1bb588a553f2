-- Every form that Luau accepts. It is parsed, and never run.
type A<T, U... = ...number> = { [string]: T, read x: (a: T, ...U) -> (T, U...) }
export type B = | "a" | 'b' | nil | true
type C = typeof(function() return 1 < 2 end) & { number }
type F = <T>(T) -> <U>(U) -> ...U
type function Z(t) local f = function() return t end return f() end
local type, export, continue, const = 1, 2, 3, 4
type = 2 export += 1 continue = const const ..= "x"
const k: number, j: m.T<A<B>>? = 1, 2
const function g<T...>(a: T?, ...: T...): (T...) return a :: any, (...) end
@checked local function h(): () -> () end
@deprecated function m.a.b:c(x): ...any return -x ^ 2 ^ -3 .. "a" .. "b" + 1 * 2 // 3 % 4 < 5 and not #x or x end
for i: number = 1, 2, 3 do if i then continue elseif j then break else continue; end end
for a: string, b in next, {} do while a do repeat local z = a until z continue end end
local s = `a{1}b{ {1} }c{`x{k}`}`, `plain`, [==[
x]]]==], f"x"[[y]]{1; 2, [3] = 4, x = 5,}:m"z":n{}
local v = if a then 1 elseif b then 2 else if c then 3 else 4
f<<number, string>>(1) o:m<<A<B>>>(2) ;(f)(p.from.size, p.from, p.previous, 0x_ff, 0b11, 1_000e-3, .5)
a.b, c[1] = 1, 2 a //= 2 a ^= 2 a %= 1 a -= 1 a *= 1 a /= 1
do return end
