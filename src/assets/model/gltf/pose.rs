//! Puts a primitive in the pose that its file stores: morph targets at their weights, and then its skin.

use glam::{Affine3A, Mat4, Vec3};
use gltf::{Primitive, Semantic, Skin};

use super::accessors::Buffers;
use crate::assets::mesh::Geometry;
use crate::assets::model::file::damaged;
use crate::error::Result;
use crate::limits::Deadline;

pub(super) fn morph(
    part: &mut Geometry,
    primitive: &Primitive,
    weights: &[f32],
    buffers: &Buffers,
    deadline: &Deadline,
) -> Result<()> {
    for (target, &weight) in primitive.morph_targets().zip(weights).filter(|(_, weight)| **weight != 0.0) {
        deadline.check()?;
        for (accessor, vectors) in
            [(target.positions(), &mut part.vertices), (target.normals(), &mut part.normals)]
        {
            let Some(accessor) = accessor else { continue };
            let shifts = buffers.attribute::<3>(&accessor, vectors.len())?;
            vectors.iter_mut().zip(shifts).for_each(|(vector, shift)| *vector += Vec3::from(shift) * weight);
        }
    }
    Ok(())
}

/// What each joint does to the vertices that follow it, given every node's place in the world.
pub(super) fn joints(skin: &Skin, worlds: &[Affine3A], buffers: &Buffers) -> Result<Vec<Mat4>> {
    let mut joints: Vec<Mat4> = skin.joints().map(|joint| worlds[joint.index()].into()).collect();
    if let Some(accessor) = skin.inverse_bind_matrices() {
        let inverse_binds = buffers.matrices(&accessor, joints.len())?;
        if inverse_binds.len() < joints.len() {
            return Err(damaged(format!("skin {} has more joints than matrices", skin.index())));
        }
        joints
            .iter_mut()
            .zip(&inverse_binds)
            .for_each(|(joint, bind)| *joint *= Mat4::from_cols_array_2d(bind));
    }
    Ok(joints)
}

/// Moves the vertices into the world. One that follows no joint stays as it is.
pub(super) fn skin(
    part: &mut Geometry,
    primitive: &Primitive,
    joints: &[Mat4],
    buffers: &Buffers,
    deadline: &Deadline,
) -> Result<()> {
    let count = part.vertices.len();
    let mut sums = vec![(Mat4::ZERO, 0.0); count];
    let sets = (0..)
        .map_while(|set| primitive.get(&Semantic::Joints(set)).zip(primitive.get(&Semantic::Weights(set))));
    for (numbers, weights) in sets {
        deadline.check()?;
        let numbers = buffers.attribute::<4>(&numbers, count)?;
        let weights = buffers.attribute::<4>(&weights, count)?;
        for (at, (sum, total)) in sums.iter_mut().enumerate() {
            for (number, weight) in
                numbers[at].into_iter().zip(weights[at]).filter(|(_, weight)| *weight > 0.0)
            {
                let missing =
                    || damaged(format!("a vertex follows joint {number}, but its skin has {}", joints.len()));
                *sum += *joints.get(number as usize).ok_or_else(missing)? * weight;
                *total += weight;
            }
        }
    }
    let mut mirrored = 0;
    for (at, (sum, total)) in sums.into_iter().enumerate().filter(|(_, (_, total))| *total > 0.0) {
        let transform = Affine3A::from_mat4(sum / total);
        part.vertices[at] = transform.transform_point3(part.vertices[at]);
        if let Some(normal) = part.normals.get_mut(at) {
            *normal = transform.matrix3.inverse().transpose() * *normal;
        }
        mirrored += usize::from(transform.matrix3.determinant() < 0.0);
    }
    if 2 * mirrored > count {
        part.triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
    }
    Ok(())
}
