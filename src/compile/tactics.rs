//! Traces a hook again, in another way, if the first does not suit it.

use std::sync::Arc;

use super::compilation::{BailoutCause, BailoutSite, Compilation, Context, Hints};
use super::outside::Observer;
use super::tracer::{Stop, Tracer};
use crate::effect::{EmitterSpec, Hook};
use crate::sim::Code;

/// Compiles the hook that `observer` looks at.
pub(crate) fn compile(
    observer: &mut dyn Observer,
    hints: &mut Hints,
    specs: &[Arc<EmitterSpec>],
    context: Context,
) -> Compilation {
    let (mut precise, mut specialised) = (false, hints.keeps_going_stale);
    let (mut surveys, mut first_refusal, mut effort) = (Default::default(), None, 0.0);
    loop {
        observer.forget(0);
        let mut tracer = Tracer::new(observer, hints, specs, context, precise, specialised);
        tracer.surveys = surveys;
        let traced = tracer.run_hook();
        effort += tracer.share_of_fuel();
        let Tracer { b, emits, pins, bailouts, volatile, speculates, could_specialise, all_leave, .. } =
            tracer;
        surveys = tracer.surveys;
        let is_untraced = |site: &BailoutSite| site.cause == BailoutCause::Untraced;
        let is_quiet = matches!(traced, Ok(()) | Err(Stop::Raised))
            && !(volatile || speculates || bailouts.iter().any(is_untraced));
        let outcome = match traced {
            _ if let Some(refusal) = all_leave.filter(|_| !matches!(traced, Err(Stop::Imprecise))) => {
                Err(refusal)
            }
            Ok(()) | Err(Stop::Raised) => Ok(Arc::new(Code { program: b.finish(), emits, speculates })),
            Err(Stop::Imprecise) => {
                precise = true;
                continue;
            }
            Err(Stop::Refused(refusal))
                if (could_specialise || context.hook == Hook::Pixel) && !specialised =>
            {
                (precise, specialised, first_refusal) = (false, true, Some(refusal));
                continue;
            }
            Err(Stop::Refused(refusal)) => Err(*first_refusal.unwrap_or(refusal)),
            Err(Stop::TooLong) => unreachable!("it is caught where a limit is set"),
        };
        return Compilation {
            volatile: volatile && outcome.is_ok(),
            is_quiet,
            outcome,
            pins,
            bailouts,
            effort,
        };
    }
}
