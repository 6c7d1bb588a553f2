//! What reaches a running effect from outside.

use glam::{Vec2, Vec3};

use crate::effect::{Pose, Value};

/// One change from outside, which the script sees in the next step.
/// The same inputs before the same steps give the same run.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Input {
    /// `mouse` is from 0 to 1, origin bottom left. Without a `pointer`, the world point is
    /// worked out from the scene's camera at 16:9.
    Mouse { mouse: Vec2, pointer: Option<Vec3> },
    /// A key or mouse button: `a` to `z`, `0` to `9`, `space`, `left`, `right`, `up`, `down`,
    /// `enter`, `escape`, `tab`, `backspace`, `shift`, `control`, `alt`, `mouse_left`,
    /// `mouse_right` or `mouse_middle`. Pressing a key raises `key`; pressing `mouse_left`
    /// raises `click` at the pointer. A repeat of a key that is down does nothing.
    Button { name: String, down: bool },
    /// An event for the script's `fx.on` handlers of that name.
    Event { name: String, values: Vec<(String, Value)> },
    /// The same, with a list of values, as OSC brings.
    Message { name: String, values: Vec<Value> },
    /// Moves an emitter over the next step or, with `teleport`, at once.
    Pose { emitter: String, pose: Pose, teleport: bool },
    /// Changes a parameter for hooks and handlers. If it is `read_at_load`, reload instead.
    Parameter { name: String, value: Value },
}
