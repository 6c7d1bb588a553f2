//! Where an instance is, and how fast it runs.

use glam::{Quat, Vec3};

use super::Pose;
use crate::error::{Fault, FaultKind, Result};
use crate::math::quat;

/// Within these, an instance's clock and its transform keep their precision.
const SCALES: std::ops::RangeInclusive<f32> = 1e-6..=1e6;
const SPEEDS: std::ops::RangeInclusive<f64> = 1e-3..=1e3;

/// A pose with one scale for all axes, so that one within another is of the same form.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Placement {
    pub position: Vec3,
    pub rotation: Quat,
    pub scale: f32,
}

impl Placement {
    pub const IDENTITY: Placement = Placement { position: Vec3::ZERO, rotation: Quat::IDENTITY, scale: 1.0 };

    /// glam's own product fuses a multiplication and a subtraction on Arm, and so rounds otherwise there.
    pub fn turn(&self, vector: Vec3) -> Vec3 {
        quat::rotate(self.rotation.into(), vector.into()).into()
    }

    pub fn point(&self, point: Vec3) -> Vec3 {
        self.position + self.turn(point) * self.scale
    }

    /// Of something that has `inner` within this.
    pub fn around(&self, inner: &Placement) -> Placement {
        let Pose { position, rotation, .. } = self.pose(&inner.into());
        Placement { position, rotation, scale: self.scale * inner.scale }
    }

    /// The same for a pose, which the identity leaves exactly as it is.
    pub fn pose(&self, inner: &Pose) -> Pose {
        if *self == Self::IDENTITY {
            return *inner;
        }
        let (position, rotation) = (self.point(inner.position), self.rotation * inner.rotation);
        Pose { position, rotation, scale: inner.scale * self.scale }
    }

    pub fn inverse(&self) -> Placement {
        let (rotation, scale) = (self.rotation.inverse(), self.scale.recip());
        let turned_back = Placement { position: Vec3::ZERO, rotation, scale };
        Placement { position: turned_back.point(-self.position), ..turned_back }
    }
}

impl From<&Placement> for Pose {
    fn from(&Placement { position, rotation, scale }: &Placement) -> Pose {
        Pose { position, rotation, scale: Vec3::splat(scale) }
    }
}

/// What its player sets of an instance, within the player's own space and time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Steering {
    pub placement: Placement,
    pub speed: f64,
}

impl Steering {
    pub const NEUTRAL: Steering = Steering { placement: Placement::IDENTITY, speed: 1.0 };

    /// With a rotation of unit length, unless a part of it is out of range.
    pub fn checked(mut self, kind: FaultKind) -> Result<Steering> {
        let Placement { position, rotation, scale } = self.placement;
        // The order in which glam adds these up depends on the processor.
        let square = rotation.to_array().map(|part| part * part).iter().sum::<f32>();
        let factor = Some(square.sqrt().recip()).filter(|factor| factor.is_finite() && *factor > 0.0);
        let complaint = match factor {
            _ if !position.is_finite() => format!("position must be finite, not {position}"),
            _ if !SCALES.contains(&scale) => format!("scale must be from 0.000001 to 1,000,000, not {scale}"),
            _ if !(self.speed == 0.0 || SPEEDS.contains(&self.speed)) => {
                format!("speed must be from 0.001 to 1,000, or 0 to pause, not {}", self.speed)
            }
            None => format!("rotation must be a finite quaternion with some length, not {rotation}"),
            Some(_) if (square - 1.0).abs() < 1e-6 => return Ok(self),
            Some(factor) => {
                self.placement.rotation = rotation * factor;
                return Ok(self);
            }
        };
        Err(Fault::new(kind, format!("an instance's {complaint}")))
    }
}
