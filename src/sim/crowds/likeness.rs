//! Which emitters can share a pool, and with whom.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use rustc_hash::FxHasher;

use crate::effect::{Body, EmitterSpec, ScriptId};
use crate::error::Result;
use crate::kernel::Inputs;
use crate::sim::controls::state::Controls;
use crate::sim::emitter::state::EmitterState;
use crate::sim::passes::key::CodeKey;
use crate::sim::scripts::{Call, Code, Scripts};

/// A digest of what must be alike, as far as the declaration tells. It is `None` for one with a trail, which goes by
/// its own count of steps, or with a `spawn` or a flow.
pub(crate) fn outline(spec: &EmitterSpec) -> Option<u64> {
    let mut hasher = FxHasher::default();
    (Arc::as_ptr(&spec.schema), spec.kinds.len()).hash(&mut hasher);
    for entry in &spec.entries {
        match &entry.body {
            Body::Fields(fields) => fields.iter().for_each(|field| field.attribute.hash(&mut hasher)),
            Body::Function(_) => {}
            Body::SphereFlow(_) | Body::Spawn(_) => return None,
        }
        (entry.hook, entry.kind).hash(&mut hasher);
    }
    spec.kinds.iter().all(|kind| kind.look.trail.is_none()).then(|| hasher.finish())
}

/// Whether two have the same stages, given the same programs for their entries.
pub(super) fn has_same_plan(one: &EmitterState, other: &EmitterState) -> bool {
    let (a, b) = (&*one.spec, &*other.spec);
    let kinds = |spec: &EmitterSpec| Vec::from_iter(spec.kinds.iter().map(|kind| (kind.weight, kind.ease)));
    Arc::ptr_eq(&a.schema, &b.schema)
        && (a.ease, a.wrap, a.inherit == 0.0) == (b.ease, b.wrap, b.inherit == 0.0)
        && one.needs == other.needs
        && a.entries
            .iter()
            .map(|entry| (entry.hook, entry.kind))
            .eq(b.entries.iter().map(|entry| (entry.hook, entry.kind)))
        && kinds(a) == kinds(b)
}

/// Where a script's programs are found, for one of its emitters at one step.
pub(crate) struct Programs<'a> {
    pub scripts: &'a mut dyn Scripts,
    pub controls: &'a Controls,
    pub step: u64,
}

/// An entry's program, its own numbers and, for a function, all its inputs.
pub(super) type EntryCode<'a> = (&'a Arc<Code>, &'a [f64], Option<&'a Inputs>);

impl Programs<'_> {
    pub(super) fn of<'a>(&'a mut self, emitter: &'a EmitterState, at: usize) -> Option<EntryCode<'a>> {
        match (&emitter.spec.entries[at].body, &emitter.entries[at].fields) {
            (_, Some(fields)) => Some((&fields.code, &fields.numbers, None)),
            (&Body::Function(function), _) => {
                let (code, inputs) = self.scripts.compiled(function, self.step, self.controls)?;
                Some((code, &inputs.numbers, Some(inputs)))
            }
            _ => None,
        }
    }
}

struct Kept {
    function: Option<ScriptId>,
    code: CodeKey,
    inputs: Inputs,
}

/// The programs of a crowd's entries, with the inputs of its first member. They need no Lua, so any thread can run them.
pub(super) struct KeptPrograms(Vec<Kept>);

impl KeptPrograms {
    /// `None` unless they can all run for many emitters at once.
    pub fn of(emitter: &EmitterState, programs: &mut Programs<'_>) -> Option<KeptPrograms> {
        let keep = |at: usize| {
            let (code, numbers, inputs) = programs.of(emitter, at)?;
            let resources = inputs.map_or_else(Vec::new, |inputs| inputs.resources.clone());
            let inputs = Inputs { numbers: numbers.to_vec(), resources };
            let function =
                if let Body::Function(id) = emitter.spec.entries[at].body { Some(id) } else { None };
            (code.program.is_self_contained() && inputs.has_same_resources(&inputs)).then(|| Kept {
                function,
                code: CodeKey(code.clone()),
                inputs,
            })
        };
        (0..emitter.entries.len()).map(keep).collect::<Option<_>>().map(KeptPrograms)
    }

    pub fn numbers(&self) -> impl Iterator<Item = &[f64]> {
        self.0.iter().map(|kept| &kept.inputs.numbers[..])
    }

    pub fn fits(&self, at: usize, (code, numbers, inputs): EntryCode<'_>) -> bool {
        let kept = &self.0[at];
        kept.code.is(code)
            && numbers.len() == kept.inputs.numbers.len()
            && inputs.is_none_or(|inputs| inputs.has_same_resources(&kept.inputs))
    }
}

impl Scripts for KeptPrograms {
    fn compiled(&mut self, function: ScriptId, _: u64, _: &Controls) -> Option<(&Arc<Code>, &Inputs)> {
        self.0.iter().find(|kept| kept.function == Some(function)).map(|kept| (&kept.code.0, &kept.inputs))
    }

    fn interpret(&mut self, _: ScriptId, _: Call<'_>) -> Result<()> {
        unreachable!("every entry of a crowd is a program that no particle bails out of")
    }

    fn arguments(&mut self, _: ScriptId, _: u64, _: &mut Controls) -> Result<&[f64]> {
        unreachable!("no member of a crowd has a native loop")
    }
}
