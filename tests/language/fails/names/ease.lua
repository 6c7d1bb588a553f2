-- line 3: unknown ease 'quad_inout'; did you mean 'quad_in_out'?
fx.emitter {
  ease = "quad_inout",
}
