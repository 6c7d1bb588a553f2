//! Base colours and base textures. They are read only when a primitive uses them, so that a fault
//! in any other part of a material does not matter.

use std::sync::Arc;

use glam::{Affine2, Vec2, Vec4, vec2};
use gltf::buffer::Source;
use gltf::{Primitive, Semantic};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::accessors::{Buffers, embedded, is_embedded, unescape};
use super::parse::Parsed;
use crate::assets::image::MAX_IMAGE_BYTES;
use crate::assets::model::file::{ModelFile, damaged};
use crate::assets::model::textures::TextureCache;
use crate::assets::paint::{Material, Opacity, Paint};
use crate::assets::texture::{Edge, Filter, Sampling, Texture};
use crate::error::Result;

/// A primitive's material, and each of its vertices' colour and texture coordinates.
pub(super) struct Coat {
    pub material: Material,
    pub vertices: Vec<(Vec4, Vec2)>,
}

pub(super) struct Materials<'a> {
    pub parsed: &'a Parsed,
    pub buffers: &'a Buffers,
    pub model: ModelFile<'a>,
    pub cache: TextureCache,
}

/// A field's value, or `default` if it is left out.
fn field<T: DeserializeOwned>(object: &Value, name: &str, default: T) -> Result<T> {
    let read =
        |value| T::deserialize(value).map_err(|error| damaged(format!("a material's {name}: {error}")));
    object.get(name).map_or(Ok(default), read)
}

impl<'a> Materials<'a> {
    /// The item of one of the file's lists, or null if `index` is.
    fn item(&self, list: &str, index: &Value) -> Result<&'a Value> {
        if index.is_null() {
            return Ok(&Value::Null);
        }
        let found = index.as_u64().and_then(|index| self.parsed.rest[list].get(index as usize));
        found.ok_or_else(|| {
            damaged(format!("it uses {list}[{:.20}], which does not exist", index.to_string()))
        })
    }

    pub fn coat(
        &mut self,
        mesh: usize,
        primitive: &Primitive,
        count: usize,
        paint: &mut Paint,
    ) -> Result<Coat> {
        let index = self.parsed.materials.get(mesh).and_then(|all| all.get(primitive.index()));
        let source = self.item("materials", index.unwrap_or_default())?;
        let opacity = match source["alphaMode"].as_str() {
            Some("MASK") => Opacity::Cutout(field(source, "alphaCutoff", 0.5)?),
            Some("BLEND") => Opacity::Blend,
            _ => Opacity::Solid,
        };
        let (base, factor, texture) = match source["extensions"].get("KHR_materials_pbrSpecularGlossiness") {
            Some(older) => (older, "diffuseFactor", "diffuseTexture"),
            None => (&source["pbrMetallicRoughness"], "baseColorFactor", "baseColorTexture"),
        };
        let material = Material {
            color: field(base, factor, [1.0; 4])?.into(),
            texture: self.texture(&base[texture]["index"], opacity, paint)?,
            opacity,
        };
        let colors = self.buffers.colors(primitive.get(&Semantic::Colors(0)), count)?;
        let uvs = self.coordinates(&base[texture], primitive, count)?;
        Ok(Coat { material, vertices: colors.into_iter().map(Vec4::from).zip(uvs).collect() })
    }

    fn coordinates(&self, reference: &Value, primitive: &Primitive, count: usize) -> Result<Vec<Vec2>> {
        let moved = &reference["extensions"]["KHR_texture_transform"];
        let transform = Affine2::from_scale_angle_translation(
            field(moved, "scale", [1.0; 2])?.into(),
            -field(moved, "rotation", 0.0f32)?,
            field(moved, "offset", [0.0; 2])?.into(),
        );
        let set = field(moved, "texCoord", field(reference, "texCoord", 0)?)?;
        let stored = match primitive.get(&Semantic::TexCoords(set)) {
            Some(accessor) => self.buffers.attribute::<2>(&accessor, count)?,
            None => vec![[0.0; 2]; count],
        };
        // glTF counts from the top.
        let moved = stored.into_iter().map(|uv| transform.transform_point2(uv.into()));
        Ok(moved.map(|uv| vec2(uv.x, 1.0 - uv.y)).collect())
    }

    fn texture(&mut self, index: &Value, opacity: Opacity, paint: &mut Paint) -> Result<Option<u32>> {
        let texture = self.item("textures", index)?;
        let (source, sampler) =
            (self.item("images", &texture["source"])?, self.item("samplers", &texture["sampler"])?);
        if source.is_null() {
            return match texture["extensions"].as_object().and_then(|extensions| extensions.keys().next()) {
                Some(name) => {
                    Err(damaged(format!("a texture needs {name:.60}; export its images as PNG or JPEG")))
                }
                None => Ok(None),
            };
        }
        let (model, uri) = (self.model, source["uri"].as_str());
        let file = uri.filter(|uri| !is_embedded(uri)).map(|uri| model.locate("", &unescape(uri)));
        let name = file.clone().unwrap_or_else(|| format!("images[{}]", texture["source"]));
        let image = self.cache.image(&name, opacity, model, paint, || match (file, uri) {
            (Some(file), _) => model.part(&file, MAX_IMAGE_BYTES),
            (None, Some(uri)) => embedded(Source::Uri(uri), &mut None),
            (None, None) => {
                let view = source["bufferView"]
                    .as_u64()
                    .and_then(|at| self.parsed.document.views().nth(at as usize));
                let bytes = view.and_then(|view| self.buffers.bytes(&view));
                Ok(Arc::new(
                    bytes.ok_or_else(|| damaged(format!("{name} does not lie in a buffer")))?.to_vec(),
                ))
            }
        })?;
        let edges = ["wrapS", "wrapT"].map(|name| match sampler[name].as_u64().map(|code| code as u32) {
            Some(gltf::json::texture::CLAMP_TO_EDGE) => Edge::Clamp,
            Some(gltf::json::texture::MIRRORED_REPEAT) => Edge::Mirror,
            _ => Edge::Repeat,
        });
        let filter = if sampler["magFilter"] == gltf::json::texture::NEAREST {
            Filter::Nearest
        } else {
            Filter::Linear
        };
        Ok(Some(self.cache.place(Texture { image, sampling: Sampling { filter, edges } }, paint)))
    }
}
