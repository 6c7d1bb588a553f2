//! Puts what a pass fetches from and searches into the arena.

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::assets::Mesh;
use crate::device::{Arena, Array, Contents, Device, Tenant};
use crate::error::Result;
use crate::kernel::wgsl::binding::{Data, Tables, copy_tables, reads_of_prelude, table_words};
use crate::kernel::wgsl::copy::Uncopied;
use crate::kernel::wgsl::lower::{Form, Source};
use crate::kernel::wgsl::prelude::Values;
use crate::kernel::wgsl::shader::Shader;
use crate::kernel::{Inputs, Query, Resource};

/// Past this many, all are forgotten.
const MOST_KEPT: usize = 64;

/// One emitter's copies of Lua's tables, by shader and by what its prelude gave, each with the heap's revision then.
#[derive(Default)]
pub(crate) struct KeptTables(FxHashMap<(u64, Vec<u64>), (u64, Arc<Tables>)>);

impl KeptTables {
    pub(super) fn copy(
        &mut self,
        shader: &Shader,
        inputs: &Inputs,
        values: &Values,
        revision: u64,
    ) -> Result<Option<Arc<Tables>>, Uncopied> {
        if shader.lowered.views.is_empty() && reads_of_prelude(shader, values).next().is_none() {
            return Ok(None);
        }
        let key = (shader.id, reads_of_prelude(shader, values).collect());
        let last = self.0.get(&key);
        if let Some((_, tables)) = last.filter(|(then, _)| *then == revision) {
            return Ok(Some(tables.clone()));
        }
        let tables = copy_tables(shader, inputs, values, last.map(|(_, tables)| &tables.words))?;
        if self.0.len() >= MOST_KEPT {
            self.0.clear();
        }
        self.0.extend(tables.clone().map(|tables| (key, (revision, tables))));
        Ok(tables)
    }
}

type Placed = Result<Option<Range<usize>>>;

fn place_array(arena: &mut Arena, array: &Arc<Array>) -> Placed {
    arena.place(Tenant::of(array, 0), || Contents::Array(array))
}

fn place_data(arena: &mut Arena, data: &Data) -> Placed {
    let tenant = match data {
        Data::Image(image) => Tenant::of(image, 0),
        Data::Words(words) => Tenant::of(words, 0),
        Data::Resident(array, _) => return place_array(arena, array),
    };
    arena.place(tenant, || Contents::Words(data.words().into()))
}

/// With a zero after them, which is what an index outside the list gives.
fn elements(resource: &Resource, count: usize) -> Contents<'static> {
    Contents::Words((0..=count).map(|at| (resource.element(at as f64) as f32).to_bits()).collect())
}

/// `sizes` has a bit for each size of cell that searches of this source take.
pub(super) fn place(
    (arena, device): (&mut Arena, &Device),
    source: Source,
    sizes: u64,
    inputs: &Inputs,
    tables: Option<&Tables>,
) -> Placed {
    let nothing = Some(0..1);
    let (resource, form) = match source {
        Source::Table(table) => return place_data(arena, &table_words(table)),
        Source::Copy => return tables.map_or(Ok(nothing), |tables| place_data(arena, &tables.words)),
        Source::Resource(at) => (&inputs.resources[at], None),
        Source::Prepared(at, form) => (&inputs.resources[at], Some(form)),
    };
    let packed = |arena: &mut Arena, mesh: &Arc<Mesh>, form: u8, pack: fn(&Mesh) -> Vec<u32>| {
        arena.place(Tenant::of(mesh, form), || Contents::Words(pack(mesh).into()))
    };
    match (resource, form) {
        (Resource::Mirrored(words), _) => place_array(arena, &words.array_on(device)?),
        (Resource::Words(words), _) => {
            arena.place(Tenant::of(words, 0), || Contents::Words(resource.words().into()))
        }
        (Resource::Image(image), None) => place_data(arena, &Data::Image(image.clone())),
        (Resource::Image(image), _) => {
            arena.place(Tenant::of(image, 1), || Contents::Words(image.packed_for_sampling().into()))
        }
        (Resource::List(list), _) => arena.place(Tenant::of(list, 0), || elements(resource, list.len())),
        (Resource::MeshPart(mesh, part), _) => arena.place(Tenant::of(mesh, *part), || {
            elements(resource, mesh.vertices().len().max(mesh.triangles().len()))
        }),
        (Resource::Mesh(mesh), Some(Form::Answers(Query::Sample))) => {
            packed(arena, mesh, 16, Mesh::packed_for_sampling)
        }
        (Resource::Mesh(mesh), Some(Form::Answers(Query::SampleColor))) => {
            packed(arena, mesh, 17, Mesh::packed_paint)
        }
        (Resource::Mesh(mesh), _) => {
            packed(arena, mesh, 18 + u8::from(mesh.tree().is_some()), Mesh::packed_tree)
        }
        (Resource::Indexes(indexes), Some(Form::Neighbours)) => place_array(arena, &indexes.cells(sizes)?),
        (Resource::Indexes(indexes), Some(Form::Answers(Query::Nearest))) => {
            place_array(arena, &indexes.tree()?)
        }
        (Resource::Indexes(indexes), _) => place_array(arena, &indexes.members()),
        (Resource::Root(_) | Resource::Points(_) | Resource::Request(_), _) => {
            unreachable!("a pass on a device is given none to fetch from")
        }
    }
}
