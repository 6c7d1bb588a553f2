//! The paint at each corner of an OBJ's faces.

use glam::{Affine2, Vec2, Vec3};
use rustc_hash::FxHashMap;

use super::lines::{first_word, numbered, uncommented, words};
use super::mtl::{Definition, Library};
use crate::assets::image::MAX_IMAGE_BYTES;
use crate::assets::model::file::{ModelFile, damaged};
use crate::assets::model::textures::TextureCache;
use crate::assets::paint::{Material, Opacity, Paint};
use crate::assets::texture::{Edge, Filter, Sampling, Texture};
use crate::error::Result;
use crate::math::color::srgb_to_linear;

/// The swatch and the texture of every corner of every face, in the file's order. The faces' vertices
/// have been checked.
pub(super) fn corners(text: &str, model: ModelFile, paint: &mut Paint) -> Result<Vec<(u32, Option<u32>)>> {
    let Lists { colors, uvs, library } = Lists::read(text, model)?;
    let (mut cache, mut materials, mut swatches) =
        (TextureCache::default(), FxHashMap::default(), FxHashMap::default());
    let (mut corners, mut name, mut vertices_so_far, mut uvs_so_far) = (Vec::new(), None, 0, 0);
    for (number, line) in numbered(text) {
        let mut words = words(line);
        match words.next() {
            Some("v") => vertices_so_far += 1,
            Some("vt") => uvs_so_far += 1,
            Some("usemtl") => name = Some(uncommented(first_word(line).1)),
            Some("f") if words.clone().count() >= 3 => {
                if !materials.contains_key(&name) {
                    let material = match name.map(|name| (name, library.definitions.get(name))) {
                        Some((_, Some(definition))) => material(definition, model, &mut cache, paint)?,
                        // Those are what Blender writes for a face that has no material.
                        Some((name, None))
                            if !library.is_empty() && !["", "None", "(null)"].contains(&name) =>
                        {
                            paint
                                .doubts
                                .push(format!("no library has the material '{name:.60}', so it is white"));
                            (Material::PLAIN, Affine2::IDENTITY)
                        }
                        _ => (Material::PLAIN, Affine2::IDENTITY),
                    };
                    materials.insert(name, (materials.len(), material));
                }
                let (material_number, (material, transform)) = materials[&name];
                paint.reserve(words.clone().count(), 0)?;
                for word in words {
                    let bad = || {
                        damaged(format!(
                            "line {number}: a face has the corner '{word:.40}', which names no texture coordinates"
                        ))
                    };
                    let mut indices = word.split('/');
                    let vertex = index(indices.next(), vertices_so_far, colors.len()).ok_or_else(bad)?;
                    let uv = indices.next().filter(|uv| !uv.is_empty() && !uvs.is_empty());
                    let uv =
                        uv.map(|uv| index(Some(uv), uvs_so_far, uvs.len()).ok_or_else(bad)).transpose()?;
                    let swatch = swatches.entry((vertex, uv, material_number)).or_insert_with(|| {
                        let uv = transform.transform_point2(uv.map_or(Vec2::ZERO, |uv| uvs[uv as usize]));
                        paint.add_swatch(&material, colors[vertex as usize].extend(1.0), uv)
                    });
                    corners.push((*swatch, material.texture));
                }
            }
            _ => {}
        }
    }
    Ok(corners)
}

/// A negative index counts back from the latest.
fn index(word: Option<&str>, so_far: i64, in_all: usize) -> Option<u32> {
    let index = i64::from(word?.parse::<i32>().ok()?);
    u32::try_from(if index < 0 { so_far + index } else { index - 1 })
        .ok()
        .filter(|&at| (at as usize) < in_all)
}

struct Lists {
    /// One for each vertex, in linear light.
    colors: Vec<Vec3>,
    uvs: Vec<Vec2>,
    library: Library,
}

impl Lists {
    fn read(text: &str, model: ModelFile) -> Result<Lists> {
        let (mut colors, mut uvs, mut library) = (Vec::new(), Vec::new(), Library::default());
        for (number, line) in numbered(text) {
            let bad = |what| damaged(format!("line {number}: {what} must be numbers, not '{line:.60}'"));
            let mut words = words(line);
            match words.next() {
                // A fourth number alone is a weight.
                Some("v") if words.clone().count() < 6 => colors.push(None),
                Some("v") => {
                    let mut channels = words.skip(3).map(|word| word.parse().ok());
                    let mut channel = || channels.next().flatten().ok_or_else(|| bad("a vertex's colour"));
                    colors.push(Some(Vec3::new(channel()?, channel()?, channel()?)));
                }
                Some("vt") => {
                    let mut part =
                        || words.next().unwrap_or("0").parse().map_err(|_| bad("texture coordinates"));
                    uvs.push(Vec2::new(part()?, part()?));
                }
                Some("mtllib") if words.next().is_some() => library.include(first_word(line).1, model)?,
                _ => {}
            }
        }
        // Some scanners write bytes.
        let full = if colors.iter().flatten().any(|color| color.max_element() >= 2.0) { 255.0 } else { 1.0 };
        let linear =
            |color: Option<Vec3>| color.map_or(Vec3::ONE, |color| (color / full).map(srgb_to_linear));
        Ok(Lists { colors: colors.into_iter().map(linear).collect(), uvs, library })
    }
}

/// The material, and what it does to texture coordinates.
fn material(
    definition: &Definition,
    model: ModelFile,
    cache: &mut TextureCache,
    paint: &mut Paint,
) -> Result<(Material, Affine2)> {
    let Definition { diffuse, dissolve, transparency, texture, mask } = definition;
    // A lone `Tr 1` comes from programs that mean `d` by it, and not from a model that is meant to be unseen.
    let alpha =
        dissolve.or(transparency.filter(|&share| share < 1.0).map(|share| 1.0 - share)).unwrap_or(1.0);
    let is_masked = mask.as_ref().is_some_and(|mask| {
        let is_own_alpha = texture.as_ref().is_some_and(|texture| texture.path == mask.path);
        if !is_own_alpha {
            paint
                .doubts
                .push(format!("the mask {:.200} is not read; put it in the texture's alpha", mask.path));
        }
        is_own_alpha
    });
    let opacity = match alpha < 1.0 {
        true => Opacity::Blend,
        false if is_masked => Opacity::Cutout(0.5),
        false => Opacity::Solid,
    };
    // Maya writes black for a colour that a texture stands in for.
    let color =
        diffuse.filter(|&color| texture.is_none() || color != Vec3::ZERO).unwrap_or(Vec3::ONE).extend(alpha);
    let Some(map) = texture else {
        return Ok((Material { color, texture: None, opacity }, Affine2::IDENTITY));
    };
    let image = cache.image(&map.path, opacity, model, paint, || model.part(&map.path, MAX_IMAGE_BYTES))?;
    let sampling =
        Sampling { filter: Filter::Linear, edges: [if map.clamps { Edge::Clamp } else { Edge::Repeat }; 2] };
    let texture = Some(cache.place(Texture { image, sampling }, paint));
    Ok((
        Material { color, texture, opacity },
        Affine2::from_scale_angle_translation(map.scale, 0.0, map.offset),
    ))
}
