-- line 3: inner
local next_one = coroutine.wrap(function()
  error("inner")
end)
next_one()
