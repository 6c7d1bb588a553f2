-- line 5: unknown kind 'rde'; did you mean 'red'?
fx.emitter {
  rate = 60,
  kinds = { fx.kind { name = "blue" }, fx.kind { name = "red" } },
  select = function() return "rde" end,
}
