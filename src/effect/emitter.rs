//! An emitter as declared: its kinds, its hooks' entries, and when it gives birth.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::Vec3;

use super::{Field, Look, Pose};
use crate::error::Fault;
use crate::math::ease::Ease;
use crate::math::random::Key;
use crate::particles::{AttributeId, Column, Schema, prefetch};

/// A line of a script.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Place {
    pub file: Arc<str>,
    pub line: u32,
}

impl Place {
    pub fn blame(&self, fault: Fault) -> Fault {
        fault.at(&self.file, Some(self.line))
    }
}

/// When a function is called, which decides what it may do and what it returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Hook {
    Select,
    Init,
    Target,
    Ease,
    Process,
    /// The `values` function of a `spawn` into this emitter.
    Values(usize),
    Complete,
    Each,
    /// It is no entry: it runs on the GPU, while a frame is drawn.
    Pixel,
    /// Nor is the `radius` of a cube sphere, which has no particle.
    Radius,
}

impl Hook {
    pub fn name(self) -> &'static str {
        match self {
            Hook::Select => "select",
            Hook::Init => "init",
            Hook::Target => "target",
            Hook::Ease => "ease",
            Hook::Process | Hook::Values(_) => "process",
            Hook::Complete => "complete",
            Hook::Each => "each",
            Hook::Pixel => "pixel",
            Hook::Radius => "radius",
        }
    }

    /// The hook passes over particles in which this column is not zero.
    pub fn skipped_by(self) -> Option<Column> {
        match self {
            Hook::Select => Some(Column::GIVEN_KIND),
            Hook::Process => Some(Column::KILLED),
            _ => None,
        }
    }

    /// Whether the particle's kind has been chosen.
    pub fn knows_kind(self) -> bool {
        self != Hook::Select
    }

    /// Why it may not change `p`, if it may not.
    pub fn why_read_only(self) -> Option<&'static str> {
        match self {
            Hook::Select => Some("p is read-only in select; set attributes in init"),
            Hook::Pixel => Some("p is read-only in pixel; set attributes in a hook"),
            Hook::Values(_) => Some("the parent is read-only in spawn's values"),
            _ => None,
        }
    }

    /// Whether it may call `p:restart()`, which a later `p:kill()` undoes.
    pub fn can_restart(self) -> bool {
        matches!(self, Hook::Complete | Hook::Each)
    }

    /// Whether it runs before the leg's starting values are recorded, which are then the present ones.
    pub fn starts_leg(self) -> bool {
        matches!(self, Hook::Select | Hook::Init | Hook::Target)
    }
}

/// Stands for a function, or a set of arguments, that the script holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ScriptId(pub usize);

#[derive(Clone, Debug)]
pub(crate) enum Body {
    /// The named fields of an `init` or `target` table.
    Fields(Vec<Field>),
    Function(ScriptId),
    /// `flow.sphere`, with its six arguments.
    SphereFlow(ScriptId),
    Spawn(Spawn),
}

#[derive(Clone, Debug)]
pub(crate) struct Spawn {
    pub emitter: usize,
    /// `rate` and `per_distance`.
    pub arguments: ScriptId,
    /// For each of those, the part of a birth that a parent is owed.
    pub owed: [AttributeId; 2],
    pub values: SpawnValues,
}

#[derive(Clone, Debug)]
pub(crate) enum SpawnValues {
    /// Start attributes, and a kind from 1 or else 0.
    Fixed(Vec<Field>, u16),
    /// The entry that works them out from the parent.
    Entry(usize),
}

#[derive(Clone, Debug)]
pub(crate) struct Entry {
    pub hook: Hook,
    /// `None` for the emitter's own.
    pub kind: Option<usize>,
    pub key: Key,
    pub place: Place,
    pub body: Body,
}

impl Entry {
    /// 0 for the emitter's, 1 for a kind's.
    pub fn level(&self) -> usize {
        self.kind.is_some().into()
    }
}

#[derive(Clone)]
pub(crate) struct Kind {
    pub name: String,
    pub weight: f64,
    pub capacity: Option<usize>,
    /// Stands unless the kind has an `Ease` entry.
    pub ease: Ease,
    pub look: Look,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Burst {
    pub time: f64,
    pub count: u64,
    pub every: Option<f64>,
}

#[derive(Clone)]
pub(crate) struct EmitterSpec {
    pub name: String,
    pub place: Place,
    pub key: Key,
    /// Emitters with equal attributes share one.
    pub schema: Arc<Schema>,
    pub kinds: Vec<Kind>,
    /// Within a hook, in the order that they run.
    pub entries: Vec<Entry>,
    pub ease: Ease,
    pub rate: f64,
    pub per_distance: f64,
    pub bursts: Vec<Burst>,
    /// From when the emitter appears to when its own births, and its `duration`, begin.
    pub delay: f64,
    pub duration: f64,
    pub limit: u64,
    /// The share of the emitter's velocity that a birth gains.
    pub inherit: f32,
    pub pose: Pose,
    pub local: bool,
    /// The size of the box about the origin that particles are kept in, at birth and at each step's
    /// end. A zero component does not wrap.
    pub wrap: Vec3,
}

impl EmitterSpec {
    /// Asks for what says when it gives birth to be brought into the cache.
    pub fn prefetch_schedule(&self) {
        [&self.delay, &self.duration, &self.per_distance].into_iter().for_each(|field| prefetch(field));
        prefetch(&self.bursts);
        prefetch(&self.local);
    }

    /// One that has only the built-in attributes, and never gives birth.
    pub fn inert(name: &str, place: Place, key: Key, look: Look) -> EmitterSpec {
        let kind = Kind { name: name.to_owned(), weight: 1.0, capacity: None, ease: Ease::LINEAR, look };
        EmitterSpec {
            name: name.to_owned(),
            place,
            key,
            schema: Arc::default(),
            kinds: vec![kind],
            entries: Vec::new(),
            ease: Ease::LINEAR,
            rate: 0.0,
            per_distance: 0.0,
            bursts: Vec::new(),
            delay: 0.0,
            duration: 0.0,
            limit: 0,
            inherit: 0.0,
            pose: Pose::default(),
            local: false,
            wrap: Vec3::ZERO,
        }
    }
}

/// What a script can read of the past, which is kept only on demand.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Needs {
    /// `p.previous`.
    pub previous: bool,
    /// `p.from`, of any attribute or of these.
    pub every_start: bool,
    pub starts: BTreeSet<String>,
    /// It may look at particles other than a hook's own.
    pub queries: bool,
}

impl Needs {
    pub fn start_of(&self, attribute: &str) -> bool {
        self.every_start || self.starts.contains(attribute)
    }

    pub fn include(&mut self, other: &Needs) {
        self.previous |= other.previous;
        self.queries |= other.queries;
        self.every_start |= other.every_start;
        self.starts.extend(other.starts.iter().cloned());
    }
}
