-- A module that registers itself, and returns nothing.
local Class = {}
Class.__index = Class
package.loaded[...] = Class

function Class.new(...) return setmetatable({ unpack { ... } }, Class) end
function Class.__add(a, b) return Class.new(a[1] + b[1]) end
function Class:__tostring() return ("<%d>"):format(self[1]) end
