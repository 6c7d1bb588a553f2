//! A script's `pixel`s, as shaders that a host can run.

use std::sync::Arc;

use super::quads::Shapes;
use crate::assets::new_id;
use crate::effect::Blend;
use crate::frame::{PixelMaterial, particle_columns, pixel_source};
use crate::kernel::wgsl::{Binding, Data};
use crate::sim::formulas::PIXEL_TIMED;

/// The words before the program's own, which `pixel.wgsl` lists.
const HEADER: usize = 7;
/// What every `pixel` has before its own code.
const MODULE: &str = concat!(include_str!("pixel.wgsl"), include_str!("../frame/pixel_input.wgsl"));

/// A script's `pixel`, with all that it reads in this frame.
pub struct Pixel {
    code: Code,
    words: Vec<u32>,
    data: Packed,
}

#[derive(Clone)]
struct Code {
    id: u64,
    wgsl: Arc<str>,
}

/// Images, grids and lists, end to end.
#[derive(Clone)]
struct Packed {
    id: u64,
    /// Holding them keeps their addresses from being used again.
    sources: Vec<Data>,
    words: Arc<[u32]>,
}

impl Pixel {
    /// It stands for the WGSL, so a host builds one pipeline for each.
    pub fn id(&self) -> u64 {
        self.code.id
    }

    /// A whole module, which begins by describing its bindings and entry points.
    pub fn wgsl(&self) -> &str {
        &self.code.wgsl
    }

    /// For a storage buffer: the script's numbers and the particles' attributes. They change every frame.
    pub fn words(&self) -> &[u32] {
        &self.words
    }

    /// For a second storage buffer: the images, grids and lists that it reads. It is never empty.
    pub fn data(&self) -> &[u32] {
        &self.data.words
    }

    /// It changes only when `data` does.
    pub fn data_id(&self) -> u64 {
        self.data.id
    }
}

#[derive(Default)]
pub(super) struct Pixels {
    pub list: Vec<Pixel>,
    /// For each of the frame's, its place in `list`.
    places: Vec<Option<usize>>,
    /// The last frame's, whose code and data are likely to serve again.
    earlier: Vec<Pixel>,
}

impl Pixels {
    pub fn clear(&mut self) {
        self.earlier = std::mem::take(&mut self.list);
        self.places.clear();
    }

    /// The place in `list` of one of the frame's pixels.
    pub fn place(&mut self, shapes: &Shapes, number: usize, uses_atlas: bool) -> usize {
        let materials = &shapes.frame.pixels.materials;
        self.places.resize(materials.len(), None);
        *self.places[number].get_or_insert_with(|| {
            let (material, known) = (&materials[number], || self.list.iter().rev().chain(&self.earlier));
            let Binding { shader, data, .. } = &material.bound.binding;
            let code = known().map(|pixel| &pixel.code).find(|code| code.id == shader.id).cloned();
            let code = code.unwrap_or_else(|| Code {
                id: shader.id,
                wgsl: (MODULE.to_owned() + &pixel_source(shader)).into(),
            });
            let data = known().map(|pixel| &pixel.data).find(|packed| packed.holds(data)).cloned();
            let data = data.unwrap_or_else(|| Packed::of(&material.bound.binding.data));
            self.list.push(Pixel { code, words: words(shapes, material, uses_atlas), data });
            self.list.len() - 1
        })
    }
}

impl Packed {
    fn of(sources: &[Data]) -> Packed {
        // A binding may not be empty.
        let words = sources.iter().flat_map(Data::words).copied().chain([0]).collect();
        Packed { id: new_id(), sources: sources.to_vec(), words }
    }

    fn holds(&self, sources: &[Data]) -> bool {
        let address = |data: &Data| data.words().as_ptr();
        self.sources.iter().map(address).eq(sources.iter().map(address))
    }
}

fn words(
    Shapes { frame, eye, fraction, .. }: &Shapes,
    material: &PixelMaterial,
    uses_atlas: bool,
) -> Vec<u32> {
    let (binding, toward_eye) =
        (&material.bound.binding, if eye.is_perspective { eye.position } else { eye.back });
    let mut words = toward_eye.to_array().map(f32::to_bits).to_vec();
    words.extend(
        [eye.is_perspective, material.blend == Blend::Add, material.blend == Blend::Distort, uses_atlas]
            .map(u32::from),
    );
    debug_assert_eq!(words.len(), HEADER);

    let lengths = binding.data.iter().map(|data| data.words().len() as u32);
    let starts: Vec<u32> =
        lengths.scan(0, |end, length| Some(std::mem::replace(end, *end + length))).collect();
    let lag = if material.interpolates { f64::from(1.0 - fraction) / frame.scene.hz } else { 0.0 };
    words.extend(binding.words(&starts, &PIXEL_TIMED.map(|input| (input, -lag))));
    // Our own renderer numbers its faults with this word.
    words.push(0);

    let table = words.len();
    words.resize(table + 2 * particle_columns(&binding.shader).count(), 0);
    for (at, column) in particle_columns(&binding.shader).enumerate() {
        if let Some(&(_, [start, last])) = material.columns.iter().find(|own| own.0 == column) {
            (words[table + 2 * at], words[table + 2 * at + 1]) = (words.len() as u32, last);
            words.extend(&frame.pixels.columns[start as usize..=(start + last) as usize]);
        }
    }
    words
}
