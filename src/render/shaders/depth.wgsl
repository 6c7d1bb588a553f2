// Depth is NEAR / distance: 1 at the near plane and 0 at infinity, which floats hold best.

const NEAR = 0.01;

