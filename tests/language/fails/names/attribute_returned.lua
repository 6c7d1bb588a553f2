-- line 4: unknown attribute 'alfa'; did you mean 'alpha'?
fx.emitter {
  rate = 60,
  target = function() return { alfa = 0 } end,
}
