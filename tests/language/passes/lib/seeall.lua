-- A module in the style of Lua 5.1.
module(..., package.seeall)

local unit = math.pow(2, math.mod(7, 4)) * #string.gfind(package.config, "/")()

function total(...)
  local sum = 0
  for i = 1, table.getn { ... } do sum = sum + select(i, ...) end
  return sum * unit
end
