//! With thousands of small emitters, much of a step is waiting for their memory. So the next few
//! are brought into the cache in stages, each asking for what the one before it points to.

use super::state::EmitterState;
use crate::effect::Body;
use crate::particles::prefetch_all;
use crate::sim::passes::plan::Sequence;
use crate::sim::scripts::Scripts;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Upcoming {
    Advance,
    Births,
}

/// `emitters` start with the one that is next.
pub(crate) fn look_ahead(emitters: &[EmitterState], upcoming: Upcoming, scripts: &dyn Scripts) {
    prefetch_all(emitters.get(6..7).unwrap_or_default());
    if let Some(emitter) = emitters.get(4) {
        prefetch_all(&emitter.kinds);
        prefetch_all(&emitter.entries);
        prefetch_all(std::slice::from_ref(&*emitter.spec));
    }
    if let Some(emitter) = emitters.get(3) {
        prefetch_all(&emitter.spec.entries);
        prefetch_all(&emitter.spec.kinds);
        match upcoming {
            Upcoming::Advance => emitter.kinds[0].plan.prefetch(Sequence::Step),
            Upcoming::Births => [Sequence::FirstStep, Sequence::Birth { given: false }]
                .into_iter()
                .for_each(|sequence| emitter.kinds[0].plan.prefetch(sequence)),
        }
        emitter.kinds[0].pool.prefetch_tables();
    }
    for (ahead, inputs) in [(2, false), (1, true)] {
        let Some(emitter) = emitters.get(ahead) else { continue };
        for (entry, state) in emitter.spec.entries.iter().zip(&emitter.entries) {
            match (&entry.body, &state.fields) {
                _ if upcoming == Upcoming::Advance && entry.hook.starts_leg() => {}
                (&Body::Function(function), _) => scripts.prefetch(function, inputs),
                (_, Some(fields)) if inputs => prefetch_all(&fields.numbers),
                _ => {}
            }
        }
    }
    if let (Some(emitter), Upcoming::Advance) = (emitters.get(1), upcoming) {
        emitter.kinds[0].pool.prefetch_rows(0);
    }
}
