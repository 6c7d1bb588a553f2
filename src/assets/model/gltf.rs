//! glTF, as text or binary. The gltf crate trusts the counts, offsets and indices in a file, and
//! panics on some bad ones, so each is checked here before it is used.

use std::path::Path;
use std::sync::Arc;

use glam::{Affine3A, Mat4, Vec3};
use gltf::accessor::{DataType, Dimensions};
use gltf::buffer::{Source, View};
use gltf::mesh::Mode;
use gltf::{Accessor, Document, Gltf, Node, Primitive, Semantic};

use super::file::{MAX_FILE_BYTES, damaged};
use crate::assets::Files;
use crate::assets::mesh::{Geometry, reserve};
use crate::error::Result;
use crate::limits::Budget;

const GLB_HEADER_BYTES: u32 = 12;
const MAX_PATH_BYTES: usize = 4096;

pub(super) fn read(bytes: &[u8], files: &Files, path: &Path, budget: &Budget) -> Result<Geometry> {
    let (document, mut blob) = parse(bytes)?;
    let placed = placed_meshes(&document)?;
    let surfaces =
        || placed.iter().flat_map(|(mesh, at)| mesh.primitives().filter(has_faces).map(move |p| (p, *at)));
    let (mut vertices, mut triangles) = (0usize, 0usize);
    for (primitive, _) in surfaces() {
        let points = primitive.get(&Semantic::Positions).map_or(0, |positions| positions.count());
        let corners = primitive.indices().map_or(points, |indices| indices.count());
        vertices = vertices.saturating_add(points.max(1));
        triangles =
            triangles.saturating_add(corners / if primitive.mode() == Mode::Triangles { 3 } else { 1 });
        // Nodes can repeat a mesh without end, so stop counting at the first excess.
        reserve(vertices, triangles, budget)?;
    }
    let buffers = document.buffers().map(|buffer| read_buffer(buffer.source(), &mut blob, files, path));
    let buffers = buffers.collect::<Result<Vec<_>>>()?;
    let mut geometry = Geometry::default();
    for (primitive, transform) in surfaces() {
        geometry.append(read_primitive(&primitive, &buffers)?, transform)?;
    }
    Ok(geometry)
}

fn parse(bytes: &[u8]) -> Result<(Document, Option<Vec<u8>>)> {
    if let Some(&[b'g', b'l', b'T', b'F', _, _, _, _, a, b, c, d]) = bytes.first_chunk()
        && u32::from_le_bytes([a, b, c, d]) < GLB_HEADER_BYTES
    {
        return Err(damaged("its header gives an impossible length"));
    }
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    let Gltf { document, blob } = Gltf::from_slice_without_validation(bytes).map_err(damaged)?;
    let mut json = document.into_json();
    // What only colours or moves the model must not stop its shape from loading.
    json.extensions_required
        .retain(|name| !["material", "texture", "light"].iter().any(|w| name.contains(w)));
    (json.materials, json.textures, json.images, json.animations) = Default::default();
    if let Some(name) = json.extensions_required.first() {
        return Err(damaged(format!("it needs the extension {name:.60}; export it without compression")));
    }
    for primitive in json.meshes.iter_mut().flat_map(|mesh| &mut mesh.primitives) {
        primitive.material = None;
        primitive.attributes.retain(|name, _| {
            matches!(name, gltf::json::validation::Checked::Valid(Semantic::Positions | Semantic::Normals))
        });
        if primitive.attributes.values().any(|accessor| accessor.value() >= json.accessors.len()) {
            return Err(damaged("a mesh uses an accessor that does not exist"));
        }
    }
    Ok((Document::from_json(json).map_err(damaged)?, blob))
}

/// The meshes of the file's scene, each with its place in the world.
fn placed_meshes(document: &Document) -> Result<Vec<(gltf::Mesh<'_>, Affine3A)>> {
    let Some(scene) = document.default_scene().or_else(|| document.scenes().next()) else {
        return Ok(document.meshes().map(|mesh| (mesh, Affine3A::IDENTITY)).collect());
    };
    let mut pending: Vec<(Node, Affine3A)> = scene.nodes().map(|node| (node, Affine3A::IDENTITY)).collect();
    let mut seen = vec![false; document.nodes().len()];
    let mut placed = Vec::new();
    let mut next = 0;
    while let Some((node, parent)) = pending.get(next).cloned() {
        next += 1;
        if std::mem::replace(&mut seen[node.index()], true) {
            return Err(damaged(format!("node {} appears twice in the scene", node.index())));
        }
        let world = parent * Affine3A::from_mat4(Mat4::from_cols_array_2d(&node.transform().matrix()));
        placed.extend(node.mesh().map(|mesh| (mesh, world)));
        pending.extend(node.children().map(|child| (child, world)));
    }
    Ok(placed)
}

fn has_faces(primitive: &Primitive) -> bool {
    matches!(primitive.mode(), Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan)
}

fn read_buffer(
    source: Source,
    blob: &mut Option<Vec<u8>>,
    files: &Files,
    model: &Path,
) -> Result<Arc<Vec<u8>>> {
    match source {
        Source::Uri(uri) if !uri.starts_with("data:") => {
            let name = urlencoding::decode(uri).unwrap_or(uri.into());
            if name.len() > MAX_PATH_BYTES {
                return Err(damaged(format!("a buffer's path is longer than {MAX_PATH_BYTES} bytes")));
            }
            files.read_for_model(model, &name, MAX_FILE_BYTES)
        }
        embedded => {
            let data = gltf::buffer::Data::from_source_and_blob(embedded, None, blob).map_err(damaged)?;
            Ok(Arc::new(data.0))
        }
    }
}

fn read_primitive(primitive: &Primitive, buffers: &[Arc<Vec<u8>>]) -> Result<Geometry> {
    let (positions, normals) = (primitive.get(&Semantic::Positions), primitive.get(&Semantic::Normals));
    for vectors in positions.iter().chain(&normals) {
        check_accessor(vectors, Dimensions::Vec3, &[DataType::F32], buffers)?;
    }
    if let Some(indices) = primitive.indices() {
        check_accessor(&indices, Dimensions::Scalar, &[DataType::U8, DataType::U16, DataType::U32], buffers)?;
    }
    let reader = primitive.reader(|buffer| Some(buffers[buffer.index()].as_slice()));
    let count = positions.map_or(0, |positions| positions.count());
    let vectors = |values: Option<gltf::accessor::Iter<[f32; 3]>>| {
        // Collecting would trust a size hint that is wrong for sparse data.
        let mut vectors = Vec::new();
        values.into_iter().flatten().take(count).for_each(|value| vectors.push(Vec3::from(value)));
        vectors
    };
    let mut corners = Vec::new();
    match (reader.read_indices(), primitive.indices()) {
        (Some(indices), Some(accessor)) => {
            indices.into_u32().take(accessor.count()).for_each(|i| corners.push(i))
        }
        _ => corners.extend(0..count as u32),
    }
    let threes = corners.windows(3);
    let triangles = match primitive.mode() {
        Mode::TriangleStrip => threes.enumerate().map(|(n, w)| [w[0], w[1 + n % 2], w[2 - n % 2]]).collect(),
        Mode::TriangleFan => threes.map(|w| [corners[0], w[1], w[2]]).collect(),
        _ => corners.as_chunks().0.to_vec(),
    };
    let (vertices, normals) = (vectors(reader.read_positions()), vectors(reader.read_normals()));
    Ok(Geometry { vertices, normals, triangles, guessed_normals: false })
}

fn check_accessor(
    accessor: &Accessor,
    dimensions: Dimensions,
    types: &[DataType],
    buffers: &[Arc<Vec<u8>>],
) -> Result<()> {
    let index = accessor.index();
    if accessor.dimensions() != dimensions || !types.contains(&accessor.data_type()) {
        return Err(damaged(format!("accessor {index} holds the wrong type of value")));
    }
    let fits = |view: View, offset: usize, count: usize, size: usize| {
        let stride = view.stride().unwrap_or(size);
        let end = count
            .checked_sub(1)
            .map(|n| n.saturating_mul(stride).saturating_add(offset).saturating_add(size));
        stride >= size
            && end.is_some_and(|end| end <= view.length())
            && view.offset().saturating_add(view.length()) <= buffers[view.buffer().index()].len()
    };
    let dense = accessor.view().is_none_or(|v| fits(v, accessor.offset(), accessor.count(), accessor.size()));
    let sparse = accessor.sparse().is_none_or(|sparse| {
        let (indices, values) = (sparse.indices(), sparse.values());
        fits(indices.view(), indices.offset(), sparse.count(), indices.index_type().size())
            && fits(values.view(), values.offset(), sparse.count(), accessor.size())
    });
    if dense && sparse {
        Ok(())
    } else {
        Err(damaged(format!("accessor {index} does not fit in its buffer")))
    }
}
