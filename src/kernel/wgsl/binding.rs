//! All that a shader reads besides its particles, at one moment. It owns its data, so any thread may use it.

use std::sync::{Arc, LazyLock};

use rustc_hash::FxHashMap;

use super::copy::{Copier, Sightings, Uncopied, digest};
use super::lower::{Source, Word};
use super::prelude::Values;
use super::shader::Shader;
use super::wide::split;
use crate::assets::Image;
use crate::kernel::inputs::heap;
use crate::kernel::{Inputs, Resource, Type, Var};
use crate::math::tables::Table;

/// Words that never change, so that their address tells them apart.
#[derive(Clone)]
pub(crate) enum Data {
    Image(Arc<Image>),
    Words(Arc<[u32]>),
}

impl Data {
    pub fn words(&self) -> &[u32] {
        match self {
            Data::Image(image) => image.words(),
            Data::Words(words) => words,
        }
    }
}

fn table_words(table: Table) -> Data {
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
struct Tables {
    words: Data,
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
    last.filter(|data| data.words() == words).cloned().unwrap_or_else(|| Data::Words(words.into()))
}

fn copy_tables(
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
            let mut reads = objects(shader).chain(lowered.views.iter().filter_map(|view| view.key));
            last.shader.id == shader.id
                && reads.all(|var| last.values[var.index()][0].to_bits() == values[var.index()][0].to_bits())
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
            Source::Resource(resource) => match &inputs.resources[resource] {
                Resource::Image(image) => Data::Image(image.clone()),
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
        let value = |var: Var| changed.as_ref().unwrap_or(&self.values)[var.index()][0];
        let word = |word: &Word| match *word {
            Word::Zero => 0,
            Word::Value(var, Type::Handle) => self.tables.as_ref().map_or(0, |tables| tables.handles[&var]),
            Word::Value(var, ty) => ty.to_word(value(var)),
            Word::Rest(var) => split(value(var))[1].to_bits(),
            Word::Start(source) => starts[source],
            Word::Last(source) => self.data[source].words().len().saturating_sub(1) as u32,
        };
        self.shader.lowered.words.iter().map(word).collect()
    }
}
