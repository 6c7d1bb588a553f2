-- Put before a script, this has each emitter make just a few particles, which live for one step.
local real_fx = fx
local overrides = {}

function overrides.scene(fields)
  fields.prewarm = nil
  real_fx.scene(fields)
end

function overrides.emitter(fields)
  fields.rate, fields.bursts, fields.capacity = 0, { { count = 16 } }, 16
  fields.init = { fields.init or {}, { lifetime = 0.03 } }
  return real_fx.emitter(fields)
end

fx = setmetatable(overrides, { __index = real_fx })
