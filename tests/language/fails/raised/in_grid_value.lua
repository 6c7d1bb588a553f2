-- line 4: unknown vec3 field or method 'q'
fx.grid {
  value = function(centre)
    return centre.q
  end,
}
