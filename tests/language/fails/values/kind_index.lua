-- line 4: there is no kind 2
fx.emitter {
  rate = 60,
  select = function(p) return p.id end,
}
