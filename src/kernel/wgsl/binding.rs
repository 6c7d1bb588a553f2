//! All that a shader reads besides its particles, at one moment. It owns its data, so any thread may use it.

use std::ops::Range;
use std::sync::{Arc, LazyLock};

use rustc_hash::FxHashMap;

use super::copy::{Copier, Sightings, Uncopied, digest};
use super::lower::{Source, Word};
use super::prelude::Values;
use super::shader::Shader;
use super::wide::split;
use crate::assets::Image;
use crate::device::{Array, Mirrored};
use crate::kernel::inputs::heap;
use crate::kernel::{Inputs, Resource, Type, Var};
use crate::math::tables::Table;

/// Words that never change, so that their address tells them apart.
#[derive(Clone)]
pub(crate) enum Data {
    Image(Arc<Image>),
    Words(Arc<[u32]>),
    /// A grid as it is on a device, which is read back only for a host that draws with its own.
    Resident(Arc<Array>, Arc<Mirrored>),
}

impl Data {
    pub fn words(&self) -> &[u32] {
        match self {
            Data::Image(image) => image.words(),
            Data::Words(words) => words,
            Data::Resident(_, copy) => copy.words(),
        }
    }

    pub fn array(&self) -> Option<&Array> {
        if let Data::Resident(array, _) = self { Some(array) } else { None }
    }

    pub fn len(&self) -> usize {
        self.array().map_or_else(|| self.words().len(), Array::len)
    }

    pub fn address(&self) -> usize {
        self.array().map_or_else(|| self.words().as_ptr().addr(), |array| std::ptr::from_ref(array).addr())
    }
}

pub(super) fn table_words(table: Table) -> Data {
    static TABLES: LazyLock<[Arc<[u32]>; 2]> = LazyLock::new(|| {
        [Table::Permutation, Table::Cells].map(|table| (0..table.length()).map(|at| table.get(at)).collect())
    });
    Data::Words(TABLES[table as usize].clone())
}

pub(crate) struct Binding {
    pub shader: Arc<Shader>,
    /// What it fetches from.
    pub data: Vec<Data>,
    numbers: Vec<f64>,
    values: Values,
    tables: Option<Arc<Tables>>,
    /// What the prelude's own gathers found.
    sightings: Sightings,
}

/// A copy of what gathers could reach.
pub(super) struct Tables {
    pub words: Data,
    handles: FxHashMap<Var, u32>,
    sightings: Sightings,
}

/// The nodes of the prelude that are objects which the shader reads.
fn objects(shader: &Shader) -> impl Iterator<Item = Var> {
    shader
        .lowered
        .words
        .iter()
        .filter_map(|word| if let Word::Value(var, Type::Handle) = *word { Some(var) } else { None })
}

/// `words`, at the address that they had in `last` if they are the same.
fn kept(words: &[u32], last: Option<&Data>) -> Data {
    last.filter(|data| data.array().is_none() && data.words() == words)
        .cloned()
        .unwrap_or_else(|| Data::Words(words.into()))
}

/// The values of the prelude that decide what is copied.
pub(super) fn reads_of_prelude<'a>(shader: &'a Shader, values: &'a Values) -> impl Iterator<Item = u64> + 'a {
    let keys = shader.lowered.views.iter().filter_map(|view| view.key);
    objects(shader).chain(keys).map(|var| values[var.index()][0].to_bits())
}

/// A shader's uniform words, if each of its sources lies at its `place`.
pub(super) fn uniform_words(
    shader: &Shader,
    values: &Values,
    tables: Option<&Tables>,
    place: impl Fn(usize) -> Range<usize>,
) -> Vec<u32> {
    let value = |var: Var| values[var.index()][0];
    let word = |word: &Word| match *word {
        Word::Zero => 0,
        Word::Value(var, Type::Handle) => tables.map_or(0, |tables| tables.handles[&var]),
        Word::Value(var, ty) => ty.to_word(value(var)),
        Word::Rest(var) => split(value(var))[1].to_bits(),
        Word::Low(var) => value(var).to_bits() as u32,
        Word::High(var) => (value(var).to_bits() >> 32) as u32,
        Word::Start(source) => place(source).start as u32,
        Word::Last(source) => place(source).len().saturating_sub(1) as u32,
    };
    shader.lowered.words.iter().map(word).collect()
}

pub(super) fn copy_tables(
    shader: &Shader,
    inputs: &Inputs,
    values: &Values,
    last: Option<&Data>,
) -> Result<Option<Arc<Tables>>, Uncopied> {
    let Some(heap) = heap(&inputs.resources) else { return Ok(None) };
    // SAFETY: the prelude's handles are the inputs' roots, whose maker vouches for them, or were gathered
    // from those.
    let mut copier = unsafe { Copier::new(heap, &shader.lowered.views, values) };
    let handles =
        objects(shader).map(|var| (var, copier.number(values[var.index()][0].to_bits(), digest(var))));
    let handles = handles.collect();
    Ok(Some(Arc::new(Tables { words: kept(&copier.finish()?, last), handles, sightings: copier.sightings })))
}

impl Binding {
    /// Data that is as it was in `last` keeps its address. Unless the heap has changed since, it is not read again.
    pub fn new(
        shader: &Arc<Shader>,
        inputs: &Inputs,
        last: Option<&Binding>,
        has_heap_changed: bool,
    ) -> Result<Binding, Uncopied> {
        let (values, lowered) = (shader.prelude.run(inputs), &shader.lowered);
        let reads_the_same = |last: &&Binding| {
            last.shader.id == shader.id
                && reads_of_prelude(shader, &last.values).eq(reads_of_prelude(shader, &values))
        };
        let tables = match last.filter(|_| !has_heap_changed).filter(reads_the_same) {
            Some(last) => last.tables.clone(),
            None => copy_tables(
                shader,
                inputs,
                &values,
                last.and_then(|last| Some(&last.tables.as_ref()?.words)),
            )?,
        };
        let data = lowered.sources.iter().enumerate().map(|(at, source)| match *source {
            Source::Table(table) => table_words(table),
            Source::Copy => tables.as_ref().map_or_else(|| kept(&[0], None), |tables| tables.words.clone()),
            Source::Resource(resource) | Source::Prepared(resource, _) => match &inputs.resources[resource] {
                Resource::Image(image) => Data::Image(image.clone()),
                Resource::Mirrored(words) if let Some(array) = words.array() => {
                    Data::Resident(array.clone(), Arc::new(Mirrored::on_device(array)))
                }
                other => kept(other.words(), last.and_then(|last| last.data.get(at))),
            },
        });
        let sightings =
            shader.prelude.gathers().map(|var| digest((var, values[var.index()][0] as u32))).collect();
        Ok(Binding {
            shader: shader.clone(),
            data: data.collect(),
            numbers: inputs.numbers.clone(),
            values,
            tables,
            sightings,
        })
    }

    /// Whether its tables hold a kind of item, a function or a string that those of `other` did not.
    pub fn has_more_than(&self, other: &Binding) -> bool {
        let tables = self.tables.as_ref().zip(other.tables.as_ref());
        !self.sightings.is_subset(&other.sightings)
            || tables.is_some_and(|(ours, theirs)| {
                !Arc::ptr_eq(ours, theirs) && !ours.sightings.is_subset(&theirs.sightings)
            })
    }

    /// The shader's uniform words, if each of `data` lies at its place in `starts`, and each of the `changes`
    /// is added to a timed input.
    pub fn words(&self, starts: &[u32], changes: &[(usize, f64)]) -> Vec<u32> {
        let mut changed = None;
        if changes.iter().any(|change| change.1 != 0.0) {
            let mut inputs = Inputs { numbers: self.numbers.clone(), resources: Vec::new() };
            changes.iter().for_each(|&(input, change)| inputs.numbers[input] += change);
            self.shader.prelude.rerun(changed.insert(self.values.clone()), &inputs);
        }
        let place =
            |source: usize| starts[source] as usize..starts[source] as usize + self.data[source].len();
        uniform_words(&self.shader, changed.as_ref().unwrap_or(&self.values), self.tables.as_deref(), place)
    }
}
