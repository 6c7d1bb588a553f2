//! glTF, as text or binary: `parse` gives a document, `scene` places its meshes, `accessors` reads
//! their vertices, `pose` bends them, and `materials` colours them.

mod accessors;
mod materials;
mod parse;
mod pose;
mod scene;

use glam::Affine3A;
use gltf::mesh::Mode;
use gltf::{Primitive, Semantic};

use self::accessors::Buffers;
use self::materials::Materials;
use self::scene::Placement;
use super::file::ModelFile;
use crate::assets::mesh::{Geometry, reserve};
use crate::assets::paint::{Paint, PaintedFace};
use crate::error::Result;

pub(super) fn read(bytes: &[u8], model: ModelFile, mut paint: Option<&mut Paint>) -> Result<Geometry> {
    let mut parsed = parse::parse(bytes, paint.is_some(), model.budget)?;
    let blob = parsed.blob.take();
    let placements = scene::placements(&parsed)?;
    check_size(placements.iter().map(|(placement, _)| placement), model)?;
    let (buffers, worlds) =
        (&Buffers::read(&parsed.document, blob, model)?, scene::world_transforms(&parsed));
    let mut materials = Materials { parsed: &parsed, buffers, model, cache: Default::default() };
    let mut geometry = Geometry::default();
    for (placement @ Placement { mesh, node, .. }, world) in &placements {
        model.deadline.check()?;
        let weights = node.as_ref().and_then(|node| node.weights()).or(mesh.weights()).unwrap_or_default();
        let skin = node.as_ref().and_then(|node| node.skin());
        let joints = skin.map(|skin| pose::joints(&skin, &worlds, buffers)).transpose()?;
        // Its joints place a skinned mesh, and its own node does not.
        let world = if joints.is_some() { Affine3A::IDENTITY } else { *world };
        for primitive in surfaces(mesh) {
            let mut part = read_primitive(&primitive, buffers)?;
            pose::morph(&mut part, &primitive, weights, buffers, model.deadline)?;
            if let Some(joints) = &joints {
                pose::skin(&mut part, &primitive, joints, buffers, model.deadline)?;
            }
            let count = part.vertices.len();
            let coat = paint.as_mut().map(|paint| materials.coat(mesh.index(), &primitive, count, paint));
            let coat = coat.transpose()?;
            for (instance, tint) in placement.instances(buffers, coat.is_some())? {
                model.deadline.check()?;
                let first = geometry.triangles.len();
                geometry.append(part.clone(), world * instance)?;
                let Some((paint, coat)) = paint.as_mut().zip(coat.as_ref()) else { continue };
                // Each vertex has one swatch, of the same number.
                paint.reserve(count, part.triangles.len())?;
                for &(color, uv) in &coat.vertices {
                    paint.add_swatch(&coat.material, color * tint, uv);
                }
                let face = |&swatches| PaintedFace { swatches, texture: coat.material.texture };
                paint.faces.extend(geometry.triangles[first..].iter().map(face));
            }
        }
    }
    Ok(geometry)
}

/// Refuses a model that claims to be too large before any of it is read.
fn check_size<'a>(placements: impl Iterator<Item = &'a Placement<'a>>, model: ModelFile) -> Result<()> {
    let (mut vertices, mut triangles) = (0usize, 0usize);
    for placement in placements {
        model.deadline.check()?;
        let copies = placement.instance_count().max(1);
        for primitive in surfaces(&placement.mesh) {
            let points = primitive.get(&Semantic::Positions).map_or(0, |positions| positions.count());
            let corners = primitive.indices().map_or(points, |indices| indices.count());
            let faces = corners / if primitive.mode() == Mode::Triangles { 3 } else { 1 };
            vertices = vertices.saturating_add(points.max(1).saturating_mul(copies));
            triangles = triangles.saturating_add(faces.saturating_mul(copies));
            // Nodes can repeat a mesh without end, so stop counting at the first excess.
            reserve(vertices, triangles, model.budget)?;
        }
    }
    Ok(())
}

fn surfaces<'a>(mesh: &gltf::Mesh<'a>) -> impl Iterator<Item = Primitive<'a>> + use<'a> {
    mesh.primitives().filter(|primitive| {
        matches!(primitive.mode(), Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan)
            && primitive.get(&Semantic::Positions).is_some()
    })
}

fn read_primitive(primitive: &Primitive, buffers: &Buffers) -> Result<Geometry> {
    let count = primitive.get(&Semantic::Positions).map_or(0, |positions| positions.count());
    let vectors = |semantic| -> Result<Vec<_>> {
        let list =
            primitive.get(&semantic).map(|accessor| buffers.vectors::<3>(&accessor, count)).transpose()?;
        Ok(list.into_iter().flatten().map(Into::into).collect())
    };
    let (vertices, normals) = (vectors(Semantic::Positions)?, vectors(Semantic::Normals)?);
    let corners = match primitive.indices() {
        Some(accessor) => buffers.indices(&accessor)?,
        None => (0..count as u32).collect(),
    };
    let threes = corners.windows(3);
    let triangles = match primitive.mode() {
        Mode::TriangleStrip => threes.enumerate().map(|(n, w)| [w[0], w[1 + n % 2], w[2 - n % 2]]).collect(),
        Mode::TriangleFan => threes.map(|w| [corners[0], w[1], w[2]]).collect(),
        _ => corners.as_chunks().0.to_vec(),
    };
    Ok(Geometry { vertices, normals, triangles, guessed_normals: false })
}
