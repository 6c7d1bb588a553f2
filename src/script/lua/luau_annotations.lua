
-- Luau's libraries, as the sandbox has them. `.luarc.json` keeps the server's own account of `coroutine`, `math`,
-- `string` and `table` in Lua 5.1, so only what they gain is here.

---The table of globals.
---@class _G
_G = {}

---The language's name.
---@type string
_VERSION = nil

---Gives back its arguments, unless the first is false or nil: then it raises `message`.
---@generic T
---@param value? T
---@param message? any
---@param ... any
---@return T, any ...
function assert(value, message, ...) end

---Frees garbage now or, with `"count"`, gives the kilobytes in use.
---@param action? string
---@param ... any
---@return any
function collectgarbage(action, ...) end

---Raises an error. A `level` of 2 blames the caller's line, and 0 none.
---@param message any
---@param level? integer
function error(message, level) end

---The kilobytes of memory in use.
---@return integer
function gcinfo() end

---The globals of a function, or of the one that many calls up.
---@param subject? function | integer
---@return table
function getfenv(subject) end

---A value's metatable, or that table's `__metatable`.
---@param value any
---@return any
function getmetatable(value) end

---For a loop over a list, which ends at the first nil.
---@generic T: table, V
---@param list T
---@return fun(list: V[], index?: integer): integer, V
---@return T
---@return integer
function ipairs(list) end

---Makes the rest of this file's globals a module's fields, as in Lua 5.1.
---@param name string
---@param ... function
function module(name, ...) end

---An empty userdata, perhaps with a metatable of its own.
---@param has_metatable? boolean
---@return userdata
function newproxy(has_metatable) end

---The key and the value that follow `key`, or the first.
---@generic K, V
---@param values table<K, V>
---@param key? K
---@return K?, V?
function next(values, key) end

---For a loop over all of a table's keys and values.
---@generic T: table, K, V
---@param values T
---@return fun(values: table<K, V>, key?: K): K, V
---@return T
function pairs(values) end

---Calls a function. Gives true and its results, or false and its error.
---@param work function
---@param ... any
---@return boolean, any ...
function pcall(work, ...) end

---Writes a line to standard error and the viewer's console.
---@param ... any
function print(...) end

---`a == b`, without `__eq`.
---@param a any
---@param b any
---@return boolean
function rawequal(a, b) end

---`values[key]`, without `__index`.
---@param values table
---@param key any
---@return any
function rawget(values, key) end

---`#value`, without `__len`.
---@param value table | string
---@return integer
function rawlen(value) end

---`values[key] = value`, without `__newindex`.
---@param values table
---@param key any
---@param value any
---@return table
function rawset(values, key, value) end

---Runs a module once, and gives what it returned. A name that starts with `./` or `../` is from this file.
---@param name string
---@return any
function require(name) end

---The arguments from that place on or, with `"#"`, their count.
---@param place integer | "#"
---@param ... any
---@return any ...
function select(place, ...) end

---Gives other globals to a function, or to the one that many calls up.
---@param subject function | integer
---@param globals table
---@return function
function setfenv(subject, globals) end

---Gives a table a metatable, and returns the table.
---@param values table
---@param metatable? table
---@return table
function setmetatable(values, metatable) end

---The number that a value spells, or nil.
---@param value any
---@param base? integer
---@return number?
function tonumber(value, base) end

---A value as text.
---@param value any
---@return string
function tostring(value) end

---The name of a value's type. A vec3's is `"vector"`.
---@param value any
---@return string
function type(value) end

---Like `type`, but it also knows `"quat"`, `"mesh"`, `"image"`, `"emitter"` and the other handles.
---@param value any
---@return string
function typeof(value) end

---A list's items, as separate values.
---@param list any[]
---@param first? integer
---@param last? integer
---@return any ...
function unpack(list, first, last) end

---Like `pcall`, but an error goes through `handler` first.
---@param work function
---@param handler function
---@param ... any
---@return boolean, any ...
function xpcall(work, handler, ...) end

---Modules.
---@class PackageLibrary
package = {}

---What `require` gives for each of these names.
---@type table<string, any>
package.loaded = nil

---Functions that `require` calls in place of a file.
---@type table<string, function>
package.preload = nil

---It is there for old modules, and is not consulted.
---@type string
package.path = nil

---The same.
---@type string
package.config = nil

---For `module`: lets the module read the globals.
---@param module table
function package.seeall(module) end

---The clock.
---@class OsLibrary
os = {}

---`fx.time`.
---@return number
function os.clock() end

---`fx.time`.
---@return number
function os.time() end

---Ends a coroutine that is paused. Gives true, or false and its error.
---@param thread thread
---@return boolean, any
function coroutine.close(thread) end

---Whether the running code may yield.
---@return boolean
function coroutine.isyieldable() end

---The base of natural logarithms.
---@type number
math.e = nil

---Not a number.
---@type number
math.nan = nil

---The golden ratio.
---@type number
math.phi = nil

---The square root of 2.
---@type number
math.sqrt2 = nil

---A whole turn: 2 pi.
---@type number
math.tau = nil

---Whether it is neither infinite nor NaN.
---@param x number
---@return boolean
function math.isfinite(x) end

---Whether it is infinite, either way.
---@param x number
---@return boolean
function math.isinf(x) end

---Whether it is NaN.
---@param x number
---@return boolean
function math.isnan(x) end

---The logarithm, which is the natural one unless a base is given.
---@param x number
---@param base? number
---@return number
function math.log(x, base) end

---The old name of `math.fmod`.
---@param x number
---@param y number
---@return number
function math.mod(x, y) end

---Perlin noise, from about -1 to 1. It is 0 at whole coordinates.
---@param x number
---@param y? number
---@param z? number
---@return number
function math.noise(x, y, z) end

---Rises smoothly from 0 to 1 as `x` goes from `a` to `b`, and is level beyond them. Either may be the greater.
---@param a number
---@param b number
---@param x number
---@return number
function math.smoothstep(a, b, x) end

---`x`, kept from `low` to `high`.
---@param x number
---@param low number
---@param high number
---@return number
function math.clamp(x, low, high) end

---The number `t` of the way from `a` to `b`.
---@param a number
---@param b number
---@param t number
---@return number
function math.lerp(a, b, t) end

---`x`, carried from the range `a` to `b` into the range `c` to `d`.
---@param x number
---@param a number
---@param b number
---@param c number
---@param d number
---@return number
function math.map(x, a, b, c, d) end

---The nearest whole number; halves go away from zero.
---@param x number
---@return integer
function math.round(x) end

----1, 0 or 1.
---@param x number
---@return integer
function math.sign(x) end

---The old name of `string.gmatch`.
---@param text string
---@param pattern string
---@return fun(): string ...
function string.gfind(text, pattern) end

---Values as bytes, laid out by a format.
---@param format string
---@param ... any
---@return string
function string.pack(format, ...) end

---How many bytes that format takes.
---@param format string
---@return integer
function string.packsize(format) end

---The values that `string.pack` laid out, and then the place after them.
---@param format string
---@param bytes string
---@param start? integer
---@return any ...
function string.unpack(format, bytes, start) end

---The pieces of `text` between each `separator`.
---@param text string
---@param separator? string a comma if left out
---@return string[]
function string.split(text, separator) end

---Removes every key.
---@param values table
function table.clear(values) end

---A shallow copy.
---@generic T: table
---@param values T
---@return T
function table.clone(values) end

---Makes a table read-only, and returns it.
---@generic T: table
---@param values T
---@return T
function table.freeze(values) end

---A list of `count` copies of `value`.
---@param count integer
---@param value? any
---@return any[]
function table.create(count, value) end

---The index of `value` in a list, if it is there.
---@param list any[]
---@param value any
---@param start? integer
---@return integer?
function table.find(list, value, start) end

---Whether a table is read-only.
---@param values table
---@return boolean
function table.isfrozen(values) end

---Copies the items from `first` to `last` to `place` and on, in `into` or the same list.
---@param list any[]
---@param first integer
---@param last integer
---@param place integer
---@param into? any[]
---@return any[]
function table.move(list, first, last, place, into) end

---Its arguments as a list, with their count as `n`.
---@param ... any
---@return table
function table.pack(...) end

---A list's items, as separate values.
---@param list any[]
---@param first? integer
---@param last? integer
---@return any ...
function table.unpack(list, first, last) end

---Numbers as 32 bits. Every result is from 0 to 2^32 - 1.
---@class Bit32Library
bit32 = {}

---The bits that are set in all.
---@param ... number
---@return integer
function bit32.band(...) end

---The bits that are set in any.
---@param ... number
---@return integer
function bit32.bor(...) end

---The bits that are set in an odd count of them.
---@param ... number
---@return integer
function bit32.bxor(...) end

---Whether any bit is set in all.
---@param ... number
---@return boolean
function bit32.btest(...) end

---Every bit flipped.
---@param x number
---@return integer
function bit32.bnot(x) end

---The four bytes in reverse.
---@param x number
---@return integer
function bit32.byteswap(x) end

---How many zeros lie above the highest set bit.
---@param x number
---@return integer
function bit32.countlz(x) end

---How many zeros lie below the lowest set bit.
---@param x number
---@return integer
function bit32.countrz(x) end

---Shifted up.
---@param x number
---@param count integer
---@return integer
function bit32.lshift(x, count) end

---Shifted down, with zeros coming in.
---@param x number
---@param count integer
---@return integer
function bit32.rshift(x, count) end

---Shifted down, with copies of the top bit coming in.
---@param x number
---@param count integer
---@return integer
function bit32.arshift(x, count) end

---Rotated up.
---@param x number
---@param count integer
---@return integer
function bit32.lrotate(x, count) end

---Rotated down.
---@param x number
---@param count integer
---@return integer
function bit32.rrotate(x, count) end

---`width` bits, or one, from a place that counts from 0.
---@param x number
---@param place integer
---@param width? integer
---@return integer
function bit32.extract(x, place, width) end

---`x`, with those bits taken from `bits`.
---@param x number
---@param bits number
---@param place integer
---@param width? integer
---@return integer
function bit32.replace(x, bits, place, width) end

---UTF-8 text. Places count bytes, from 1.
---@class Utf8Library
utf8 = {}

---A pattern that matches one character.
---@type string
utf8.charpattern = nil

---The text of these code points.
---@param ... integer
---@return string
function utf8.char(...) end

---The code points that start from `first` to `last`.
---@param text string
---@param first? integer
---@param last? integer
---@return integer ...
function utf8.codepoint(text, first, last) end

---For a loop over each character's place and code point.
---@param text string
---@return fun(): integer, integer
function utf8.codes(text) end

---The count of characters; or nil, and the place of a bad byte.
---@param text string
---@param first? integer
---@param last? integer
---@return integer, integer?
function utf8.len(text, first, last) end

---The place of the `n`th character, counted from `start`.
---@param text string
---@param n integer
---@param start? integer
---@return integer
function utf8.offset(text, n, start) end

---Luau's functions on `vec3`.
---@class VectorLibrary
vector = {}

---(0, 0, 0).
---@type vec3
vector.zero = nil

---(1, 1, 1).
---@type vec3
vector.one = nil

---The same as `vec3`, but `z` may be left out.
---@param x number
---@param y number
---@param z? number
---@return vec3
function vector.create(x, y, z) end

---Each component without its sign.
---@param v vec3
---@return vec3
function vector.abs(v) end

---Each component rounded up.
---@param v vec3
---@return vec3
function vector.ceil(v) end

---Each component rounded down.
---@param v vec3
---@return vec3
function vector.floor(v) end

----1, 0 or 1 for each component.
---@param v vec3
---@return vec3
function vector.sign(v) end

---The same direction at a length of 1. Zero gives NaN, unlike `v:normalize()`.
---@param v vec3
---@return vec3
function vector.normalize(v) end

---The length.
---@param v vec3
---@return number
function vector.magnitude(v) end

---The dot product.
---@param a vec3
---@param b vec3
---@return number
function vector.dot(a, b) end

---The cross product.
---@param a vec3
---@param b vec3
---@return vec3
function vector.cross(a, b) end

---The angle between two directions, which has a sign if an axis is given.
---@param a vec3
---@param b vec3
---@param axis? vec3
---@return number
function vector.angle(a, b, axis) end

---Each component, kept from `low` to `high`.
---@param v vec3
---@param low vec3
---@param high vec3
---@return vec3
function vector.clamp(v, low, high) end

---The point `t` of the way from `a` to `b`.
---@param a vec3
---@param b vec3
---@param t number
---@return vec3
function vector.lerp(a, b, t) end

---The least of each component.
---@param ... vec3
---@return vec3
function vector.min(...) end

---The greatest of each component.
---@param ... vec3
---@return vec3
function vector.max(...) end

---A block of bytes, whose size is fixed.
---@class Buffer

---Blocks of bytes. Offsets count from 0, and numbers have their lowest byte first.
---@class BufferLibrary
buffer = {}

---So many bytes, all zero.
---@param size integer
---@return Buffer
function buffer.create(size) end

---A copy of a string's bytes.
---@param text string
---@return Buffer
function buffer.fromstring(text) end

---Its bytes as a string.
---@param bytes Buffer
---@return string
function buffer.tostring(bytes) end

---Its size in bytes.
---@param bytes Buffer
---@return integer
function buffer.len(bytes) end

---Copies `count` bytes, or all the rest of `from`.
---@param into Buffer
---@param offset integer
---@param from Buffer
---@param from_offset? integer
---@param count? integer
function buffer.copy(into, offset, from, from_offset, count) end

---Sets `count` bytes, or all the rest, to one value.
---@param bytes Buffer
---@param offset integer
---@param value integer
---@param count? integer
function buffer.fill(bytes, offset, value, count) end

---Reads a signed integer of 8 bits.
---@param bytes Buffer
---@param offset integer
---@return integer
function buffer.readi8(bytes, offset) end

---Writes a signed integer of 8 bits.
---@param bytes Buffer
---@param offset integer
---@param value number
function buffer.writei8(bytes, offset, value) end

---Reads an unsigned integer of 8 bits.
---@param bytes Buffer
---@param offset integer
---@return integer
function buffer.readu8(bytes, offset) end

---Writes an unsigned integer of 8 bits.
---@param bytes Buffer
---@param offset integer
---@param value number
function buffer.writeu8(bytes, offset, value) end

---Reads a signed integer of 16 bits.
---@param bytes Buffer
---@param offset integer
---@return integer
function buffer.readi16(bytes, offset) end

---Writes a signed integer of 16 bits.
---@param bytes Buffer
---@param offset integer
---@param value number
function buffer.writei16(bytes, offset, value) end

---Reads an unsigned integer of 16 bits.
---@param bytes Buffer
---@param offset integer
---@return integer
function buffer.readu16(bytes, offset) end

---Writes an unsigned integer of 16 bits.
---@param bytes Buffer
---@param offset integer
---@param value number
function buffer.writeu16(bytes, offset, value) end

---Reads a signed integer of 32 bits.
---@param bytes Buffer
---@param offset integer
---@return integer
function buffer.readi32(bytes, offset) end

---Writes a signed integer of 32 bits.
---@param bytes Buffer
---@param offset integer
---@param value number
function buffer.writei32(bytes, offset, value) end

---Reads an unsigned integer of 32 bits.
---@param bytes Buffer
---@param offset integer
---@return integer
function buffer.readu32(bytes, offset) end

---Writes an unsigned integer of 32 bits.
---@param bytes Buffer
---@param offset integer
---@param value number
function buffer.writeu32(bytes, offset, value) end

---Reads a float of 32 bits.
---@param bytes Buffer
---@param offset integer
---@return number
function buffer.readf32(bytes, offset) end

---Writes a float of 32 bits.
---@param bytes Buffer
---@param offset integer
---@param value number
function buffer.writef32(bytes, offset, value) end

---Reads a float of 64 bits.
---@param bytes Buffer
---@param offset integer
---@return number
function buffer.readf64(bytes, offset) end

---Writes a float of 64 bits.
---@param bytes Buffer
---@param offset integer
---@param value number
function buffer.writef64(bytes, offset, value) end

---Reads up to 32 bits, at an offset in bits.
---@param bytes Buffer
---@param offset integer
---@param count integer
---@return integer
function buffer.readbits(bytes, offset, count) end

---Writes up to 32 bits, at an offset in bits.
---@param bytes Buffer
---@param offset integer
---@param count integer
---@param value integer
function buffer.writebits(bytes, offset, count, value) end

---Reads `count` bytes as a string.
---@param bytes Buffer
---@param offset integer
---@param count integer
---@return string
function buffer.readstring(bytes, offset, count) end

---Writes a string, or its first `count` bytes.
---@param bytes Buffer
---@param offset integer
---@param text string
---@param count? integer
function buffer.writestring(bytes, offset, text, count) end
