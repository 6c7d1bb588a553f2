-- The flame that examples/kiss3d_scene.rs carries round a pillar. Save this file while it runs.

fx.emitter {
  name = "flame",
  rate = 1500,
  blend = "add",
  init = {
    lifetime = { 0.6, 1.4 },
    size = { 0.15, 0.35 },
    color = "#ffa030",
    shape.sphere { radius = 0.12, speed = { 0, 0.5 } },
  },
  target = { size = 0.02, color = "#c01800", alpha = 0 },
  process = force.gravity(-2),
}
