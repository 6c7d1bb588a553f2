//! Meshes from model files. All of a file's objects become one mesh.

mod file;
mod gltf;
mod obj;
#[cfg(test)]
mod tests;
mod textures;

use std::path::Path;

use glam::{Affine3A, Vec3};

use self::file::{MAX_FILE_BYTES, ModelFile, damaged};
use super::Files;
use super::mesh::{Geometry, Mesh, average_normals, reserve, validate};
use super::paint::Paint;
use crate::error::{Fault, Result};
use crate::limits::{Budget, Deadline};

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct ModelOptions {
    /// Moves the middle of the bounding box to the origin.
    pub center: bool,
    /// Keeps colours and textures. The shape is the same either way.
    pub materials: bool,
}

impl From<ModelOptions> for u8 {
    fn from(options: ModelOptions) -> u8 {
        u8::from(options.center) | u8::from(options.materials) << 1
    }
}

impl Mesh {
    /// Reads OBJ, glTF or GLB.
    pub fn load(
        files: &Files,
        path: &Path,
        options: ModelOptions,
        budget: &Budget,
        deadline: &Deadline,
    ) -> Result<Mesh> {
        let in_model = |fault: Fault| {
            Fault::new(fault.kind(), format!("cannot load the model {}: {}", path.display(), fault.message()))
        };
        let bytes = files.read(path, MAX_FILE_BYTES)?;
        let (model, mut paint) =
            (ModelFile { files, path, budget, deadline }, options.materials.then(|| Paint::new(budget)));
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        let geometry = match extension.to_str() {
            Some("obj") => obj::read(&bytes, model, paint.as_mut()),
            Some("gltf" | "glb") => gltf::read(&bytes, model, paint.as_mut()),
            _ => Err(damaged("only .obj, .gltf and .glb files can be read")),
        };
        let mut mesh =
            geometry.and_then(|geometry| finish(geometry, options.center, budget)).map_err(in_model)?;
        mesh.paint = paint;
        Ok(mesh)
    }
}

fn finish(mut geometry: Geometry, center: bool, budget: &Budget) -> Result<Mesh> {
    if geometry.triangles.is_empty() {
        return Err(damaged("it has no faces"));
    }
    let lease = reserve(geometry.vertices.len(), geometry.triangles.len(), budget)?;
    if center {
        let corner = |pick| geometry.vertices.iter().copied().reduce(pick).unwrap_or_default();
        let corners: [fn(Vec3, Vec3) -> Vec3; 2] = [Vec3::min, Vec3::max];
        let middle: Vec3 = corners.map(|pick| corner(pick) * 0.5).iter().sum();
        geometry.vertices.iter_mut().for_each(|vertex| *vertex -= middle);
    }
    Ok(Mesh::from_geometry(geometry, lease))
}

impl Geometry {
    /// Adds one object of a file. Its normals may be missing or unusable.
    fn append(&mut self, mut part: Geometry, transform: Affine3A) -> Result<()> {
        part.vertices.iter_mut().for_each(|vertex| *vertex = transform.transform_point3(*vertex));
        validate(&part.vertices, &part.triangles).map_err(damaged)?;
        let determinant = transform.matrix3.determinant();
        if determinant < 0.0 {
            part.triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
        }
        let turn = transform.matrix3.inverse().transpose();
        let normals: Option<Vec<Vec3>> = part.normals.iter().map(|&n| (turn * n).try_normalize()).collect();
        let normals = normals.filter(|normals| normals.len() == part.vertices.len()).unwrap_or_else(|| {
            self.guessed_normals = true;
            average_normals(&part.vertices, &part.triangles)
        });
        let first = self.vertices.len() as u32;
        self.triangles.extend(part.triangles.iter().map(|triangle| triangle.map(|index| first + index)));
        self.vertices.extend(part.vertices);
        self.normals.extend(normals);
        Ok(())
    }
}
