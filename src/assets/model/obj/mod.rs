//! Wavefront OBJ.

mod lines;
mod mtl;
mod swatches;

use std::str::SplitWhitespace;

use glam::{Affine3A, Vec3};

use self::lines::{numbered, statements, words};
use super::file::{ModelFile, damaged};
use crate::assets::mesh::Geometry;
use crate::assets::paint::{Paint, PaintedFace};
use crate::error::Result;

/// What the parser and we hold for each word of the file, at the most.
const BYTES_PER_WORD: usize = 48;
/// Ear clipping is quadratic at worst; a larger face is taken to be convex.
const MAX_CONCAVE_CORNERS: usize = 4096;

pub(super) fn read(bytes: &[u8], model: ModelFile, mut paint: Option<&mut Paint>) -> Result<Geometry> {
    let words = bytes.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()).count();
    let _while_parsing =
        model.budget.lease(words.saturating_mul(BYTES_PER_WORD) + bytes.len(), "reading it")?;
    let options =
        tobj::LoadOptions { single_index: true, triangulate: false, ignore_points: true, ignore_lines: true };
    let whole = statements(bytes);
    let text = shape_statements(&whole)?;
    let painted = paint.as_mut().map(|paint| swatches::corners(&whole, model, paint)).transpose()?;
    drop(whole);
    // tobj gives the faces and their corners in the file's order.
    let mut painted = painted.as_deref().unwrap_or_default();
    let (models, _) =
        tobj::load_obj_buf(&mut text.as_bytes(), &options, |_| Ok(Default::default())).map_err(damaged)?;
    let (mut geometry, mut cuts) = (Geometry::default(), Vec::new());
    for tobj::Model { mesh, .. } in models {
        let vectors = |numbers: &[f32]| numbers.chunks_exact(3).map(Vec3::from_slice).collect::<Vec<_>>();
        let mut part = Geometry {
            vertices: vectors(&mesh.positions),
            normals: vectors(&mesh.normals),
            ..Default::default()
        };
        let mut rest = mesh.indices.as_slice();
        // The list of sizes is empty when every face is a triangle.
        let mut sizes = mesh.face_arities.iter().map(|&size| size as usize).chain(std::iter::repeat(3));
        while let Some((face, after)) = sizes.next().and_then(|size| rest.split_at_checked(size)) {
            cuts.clear();
            triangulate(face, &part.vertices, &mut cuts);
            part.triangles.extend(cuts.iter().map(|cut| cut.map(|corner| face[corner])));
            if let Some((paint, corners)) = paint.as_mut().zip(painted.split_off(..face.len())) {
                paint.reserve(0, cuts.len())?;
                let swatches = cuts.iter().map(|cut| cut.map(|corner| corners[corner].0));
                paint.faces.extend(swatches.map(|swatches| PaintedFace { swatches, texture: corners[0].1 }));
            }
            rest = after;
        }
        geometry.append(part, Affine3A::IDENTITY)?;
    }
    Ok(geometry)
}

/// Keeps only what gives the shape, so that names, materials, colours and texture coordinates can
/// neither fail the load nor split vertices. Numbers are checked here, since tobj names no line,
/// and its arithmetic overflows on wild indices.
fn shape_statements(text: &str) -> Result<String> {
    let count = |keyword| text.lines().filter(|line| words(line).next() == Some(keyword)).count() as i64;
    let (all_vertices, all_normals) = (count("v"), count("vn"));
    // A negative index counts back from the latest; a positive one may still be to come.
    let is_index = |word: &str, so_far: i64, in_all: i64| {
        word.parse::<i32>().is_ok_and(|i| i != 0 && (-so_far..=in_all).contains(&i.into()))
    };
    let (mut kept, mut vertices, mut normals) = (String::new(), 0, 0);
    for (number, line) in numbered(text) {
        let mut words = words(line);
        match words.next() {
            Some("v") => {
                vertices += 1;
                let complaint =
                    || damaged(format!("line {number}: a vertex needs three numbers, not '{line:.60}'"));
                let [x, y, z] = three_numbers(words).ok_or_else(complaint)?;
                kept.extend(["v ", x, " ", y, " ", z]);
            }
            Some("vn") => {
                normals += 1;
                // Exporters write all manner of things for a normal that they could not work out.
                let [x, y, z] = three_numbers(words).unwrap_or(["nan"; 3]);
                kept.extend(["vn ", x, " ", y, " ", z]);
            }
            Some("f") if words.clone().count() >= 3 => {
                kept.push('f');
                for word in words {
                    let mut indices = word.split('/');
                    let (vertex, normal) =
                        (indices.next().unwrap_or_default(), indices.nth(1).unwrap_or_default());
                    // tobj takes no notice of indices of normals in a file that has none.
                    let has_normal = normal.is_empty()
                        || is_index(normal, normals, if all_normals == 0 { i64::MAX } else { all_normals });
                    if !(is_index(vertex, vertices, all_vertices) && has_normal) {
                        return Err(damaged(format!(
                            "line {number}: a face has the corner '{word:.40}', which names no vertex or normal"
                        )));
                    }
                    kept.extend([" ", vertex, "//", normal]);
                }
            }
            Some("o" | "g") => kept.push('o'),
            _ => continue,
        }
        kept.push('\n');
    }
    Ok(kept)
}

fn three_numbers(mut words: SplitWhitespace<'_>) -> Option<[&str; 3]> {
    let mut number = || words.next().filter(|word| word.parse::<f32>().is_ok());
    Some([number()?, number()?, number()?])
}

/// Adds triangles, as the places of their corners in `face`.
fn triangulate(face: &[u32], vertices: &[Vec3], triangles: &mut Vec<[usize; 3]>) {
    let point = |corner: usize| vertices[face[corner % face.len()] as usize];
    let fan = (2..face.len()).map(|last| [0, last - 1, last]);
    let area = |[a, b, c]: [usize; 3]| (point(b) - point(a)).cross(point(c) - point(a));
    let normal: Vec3 = fan.clone().map(area).sum();
    let fan_folds_over = fan.clone().any(|corners| area(corners).dot(normal) < 0.0);
    let clipped = normal
        .try_normalize()
        .filter(|_| fan_folds_over && face.len() <= MAX_CONCAVE_CORNERS)
        .and_then(|normal| {
            let (u, v) = normal.any_orthonormal_pair();
            let flat =
                (0..face.len()).flat_map(|corner| [u, v].map(|axis| f64::from(point(corner).dot(axis))));
            earcutr::earcut(&flat.collect::<Vec<_>>(), &[], 2).ok()
        });
    match clipped {
        Some(corners) => triangles.extend(
            corners
                .as_chunks()
                .0
                .iter()
                .map(|&[a, b, c]| if area([a, b, c]).dot(normal) < 0.0 { [a, c, b] } else { [a, b, c] }),
        ),
        None => triangles.extend(fan),
    }
}
