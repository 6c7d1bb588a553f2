//! Meshes and images as the words that a shader's queries read. Offsets count from the first word.

use super::{Bvh, Filter, Image, Mesh, Swatch};

impl Mesh {
    /// The count of triangles, and the share of the area up to the end of each.
    fn packed_areas(&self) -> Vec<u32> {
        [&[self.triangles().len() as u32], bytemuck::cast_slice(self.area_shares())].concat()
    }

    /// After the areas: for each triangle the offsets of its corners, and for each vertex its place and its normal.
    pub fn packed_for_sampling(&self) -> Vec<u32> {
        let mut words = self.packed_areas();
        let first = (words.len() + 3 * self.triangles().len()) as u32;
        words.extend(self.triangles().as_flattened().iter().map(|vertex| first + 6 * vertex));
        let vertices = self.vertices().iter().zip(self.normals());
        words.extend(vertices.flat_map(|(&place, &normal)| bytemuck::cast::<_, [u32; 6]>([place, normal])));
        words
    }

    /// After the areas: for each triangle the offsets of its swatches and of its texture, or 0; the swatches; and for
    /// each texture its size, its edges, whether it blends, and its image. With no paint there are no words.
    pub fn packed_paint(&self) -> Vec<u32> {
        let Some(paint) = self.paint() else { return Vec::new() };
        let mut words = self.packed_areas();
        let (first_swatch, swatch_words) = (words.len() + 4 * paint.faces.len(), size_of::<Swatch>() / 4);
        let mut rest = bytemuck::cast_slice::<_, u32>(&paint.swatches).to_vec();
        let textures = Vec::from_iter(paint.textures.iter().map(|texture| {
            let (start, sampling) = (first_swatch + rest.len(), texture.sampling);
            rest.extend(texture.image.size().into_iter().chain(sampling.edges.map(|edge| edge as u32)));
            rest.push((sampling.filter == Filter::Linear).into());
            rest.extend_from_slice(texture.image.words());
            start as u32
        }));
        for face in &paint.faces {
            words.extend(face.swatches.map(|swatch| (first_swatch + swatch_words * swatch as usize) as u32));
            words.push(face.texture.map_or(0, |texture| textures[texture as usize]));
        }
        [words, rest].concat()
    }

    /// With no tree there are no words.
    pub fn packed_tree(&self) -> Vec<u32> {
        self.tree().map_or(Vec::new(), Bvh::packed)
    }
}

impl Image {
    /// Its size; the count of its blocks, and the alpha up to the end of each in two words; and its own words.
    pub fn packed_for_sampling(&self) -> Vec<u32> {
        let sums = self.alpha_sums();
        [&self.size()[..], &[sums.len() as u32], bytemuck::cast_slice(sums), self.words()].concat()
    }
}
