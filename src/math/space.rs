//! Points between a pose's own space and the world.

use super::number::{Mask, Number};
use super::quat::{self, Rotation};
use super::vector::{Vector, add, sub};

#[derive(Clone, Copy)]
pub(crate) struct Space<N> {
    pub position: Vector<N>,
    pub rotation: Rotation<N>,
    pub scale: Vector<N>,
}

impl<N: Number> Space<N> {
    pub fn to_world(self, point: Vector<N>) -> Vector<N> {
        add(
            quat::rotate(self.rotation, std::array::from_fn(|axis| point[axis] * self.scale[axis])),
            self.position,
        )
    }

    pub fn to_local(self, point: Vector<N>) -> Vector<N> {
        self.way_to_local(sub(point, self.position))
    }

    /// For a step or a velocity. Along an axis that is scaled to nothing, all is at 0.
    pub fn way_to_local(self, way: Vector<N>) -> Vector<N> {
        let [x, y, z, w] = self.rotation;
        let turned = quat::rotate([-x, -y, -z, w], way);
        std::array::from_fn(|axis| self.scale[axis].equals(0.0).select(0.0, turned[axis] / self.scale[axis]))
    }
}
