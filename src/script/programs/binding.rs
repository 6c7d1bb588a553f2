//! Ties one closure to the variant that fits it now, and decides when to interpret it in spite of that.

use std::ops::DerefMut;
use std::sync::Arc;

use mlua::Table;

use super::reading::{HookFunction, Reading};
use super::variant::{Families, Subject, Variant};
use crate::compile::{BailoutCause, Compilation, Context, Refusal};
use crate::kernel::{Handle, Inputs, Resource};
use crate::particles::{prefetch, prefetch_all};
use crate::sim::Code;

/// A hook that is compiled anew on about every other step is interpreted for a while instead.
const CHURN_DECAY: f64 = 0.98;
const MAX_CHURN: f64 = 20.0;
/// Well before that, it is compiled with guards in place of gathers.
const STALE_CHURN: f64 = 7.0;
const CHURN_REST: u64 = 600;
/// So is one from which more than one particle in this many bails out: for the least of these steps, and
/// then for twice as many each time.
const BAILOUT_SHARE: usize = 4;
const LEAST_REST: u64 = 4;
const MOST_REST: u64 = 64;

/// The roots of a binding's inputs, and a table that keeps them alive.
#[derive(Default)]
pub(super) struct Roots {
    handles: Vec<Handle>,
    keeper: Option<Table>,
    /// Where the first objects that the last reading found lay. The next is likely to want the same.
    addresses: [usize; 6],
}

impl Roots {
    /// Keeps the reading's roots, and says whether it could. A pass that is being bound may still hold the
    /// old ones, so their keeper goes to `retired`.
    #[inline]
    fn keep(&mut self, reading: &Reading<'_>, retired: &mut Vec<Table>) -> bool {
        let objects = reading.objects.iter().flatten();
        self.addresses
            .iter_mut()
            .zip(objects)
            .for_each(|(address, object)| *address = object.handle().0.get());
        let handles = reading.inputs.resources.iter().filter_map(Resource::root).map(|root| root.handle());
        if !handles.clone().eq(self.handles.iter().copied()) {
            // SAFETY: the reading found them.
            let objects = handles.clone().filter_map(|handle| unsafe { reading.object(handle) });
            let Some(keeper) = reading.reader.bridge.keep(&reading.reader.lua, objects) else { return false };
            retired.extend(self.keeper.replace(keeper));
            self.handles = handles.collect();
        }
        true
    }
}

struct Suspension {
    /// `None` if the hook has no fault, but its loops have too few particles for now.
    why: Option<Refusal>,
    until: u64,
    is_for_churn: bool,
}

pub(super) struct Binding {
    pub hook: HookFunction,
    pub context: Context,
    pub state: BindingState,
}

#[derive(Default)]
pub(super) struct BindingState {
    pub variant: Option<Arc<Variant>>,
    pub inputs: Inputs,
    roots: Roots,
    /// `Host::changes` when the inputs were read.
    read_at: u64,
    /// Its script's watch takes in all that they come from.
    pub is_watched: bool,
    /// They have changed since that watch was last added to.
    pub has_changed: bool,
    /// Whether its variant has met something that it has no code for, and how often one has.
    pub stale: bool,
    times_stale: u32,
    suspension: Option<Box<Suspension>>,
    /// The length of the last suspension for bailouts, and the step at which it ended.
    last_rest: (u64, u64),
    /// How often it has been compiled of late, as of `compiled_at`.
    churn: f64,
    compiled_at: u64,
}

impl BindingState {
    /// Whether its variant must be checked against Lua's state before it runs.
    #[inline]
    pub fn is_out_of_date(&self, changes: u64) -> bool {
        self.stale
            || self.read_at != changes
            || self.variant.as_ref().is_none_or(|variant| variant.compilation.volatile)
    }

    /// The interpreter would not notice a gather that goes stale.
    pub fn is_quiet(&self) -> bool {
        self.variant.as_ref().is_some_and(|variant| {
            let Compilation { is_quiet, outcome, bailouts, .. } = &variant.compilation;
            let is_compiled = outcome.is_ok() && self.suspension.is_none();
            *is_quiet && (is_compiled || bailouts.iter().all(|site| site.cause != BailoutCause::Stale))
        })
    }

    /// Whether it is set aside because it is too costly to keep up to date.
    pub fn is_churning(&mut self, step: u64) -> bool {
        self.is_suspended(step) && self.suspension.as_ref().is_some_and(|suspension| suspension.is_for_churn)
    }

    #[inline]
    pub fn is_suspended(&mut self, step: u64) -> bool {
        self.suspension.take_if(|suspension| step >= suspension.until);
        self.suspension.is_some()
    }

    /// Asks for its inputs to be brought into the cache, and what it would read them from.
    pub fn prefetch(&self, changes: u64) {
        prefetch_all(&self.inputs.numbers);
        if self.read_at != changes {
            for &address in self.roots.addresses.iter().take_while(|&&address| address != 0) {
                // A closure's variables may lie in the next line.
                [0, 56]
                    .into_iter()
                    .for_each(|offset| prefetch(std::ptr::without_provenance::<u8>(address + offset)));
            }
        }
    }

    pub fn code(&self) -> Option<(&Arc<Code>, &Inputs)> {
        Some((self.variant.as_ref()?.compilation.outcome.as_ref().ok()?, &self.inputs))
    }

    pub fn refusal(&self) -> Option<Refusal> {
        let refusal = self.variant.as_ref().and_then(|variant| variant.compilation.outcome.as_ref().err());
        refusal.or(self.suspension.as_ref().and_then(|suspension| suspension.why.as_ref())).cloned()
    }

    /// Finds or compiles a variant that fits, and reads its inputs.
    pub fn refresh<F: DerefMut<Target = Families>>(
        &mut self,
        subject: &mut Subject<'_>,
        families: impl FnOnce() -> F,
        retired: &mut Vec<Table>,
        step: u64,
    ) {
        self.read_at = subject.host.changes();
        let BindingState { inputs, roots, .. } = self;
        let mut fits = |variant: &Variant, subject: &mut Subject<'_>| {
            variant.fits(subject, inputs, |reading| roots.keep(reading, retired))
        };
        let stale = std::mem::take(&mut self.stale);
        if !stale && self.variant.as_ref().is_some_and(|variant| fits(variant, subject)) {
            return;
        }
        let mut families = families();
        let (family, old) = (families.of(subject), self.variant.take());
        if stale {
            family.hints.keeps_going_stale |= self.churn > STALE_CHURN;
            family.variants.retain(|variant| !old.as_ref().is_some_and(|old| Arc::ptr_eq(old, variant)));
        }
        // Another hook's program may have code for what this one met. If that fails too, it gets its own.
        if !stale || self.times_stale % 2 == 1 {
            self.variant = family.variants.iter().rev().find(|variant| fits(variant, subject)).cloned();
        }
        if self.variant.is_none() {
            self.variant = family.compile(subject).filter(|variant| fits(variant, subject));
            self.churn =
                self.churn * CHURN_DECAY.powi(step.saturating_sub(self.compiled_at).min(10_000) as i32) + 1.0;
            self.compiled_at = step;
            // A refusal that takes long to come by is not sought again soon.
            let refused = self.variant.iter().filter(|variant| variant.compilation.outcome.is_err());
            self.churn += refused.map(|variant| variant.compilation.effort * MAX_CHURN).sum::<f64>();
            if self.churn > MAX_CHURN {
                let reason = "a function, a string or a type of value that it reads changes on most steps; change numbers or booleans instead";
                let why = Some(Refusal { reason: reason.to_owned(), place: None });
                self.suspension =
                    Some(Box::new(Suspension { why, until: step + CHURN_REST, is_for_churn: true }));
            }
        }
    }

    /// Takes note of the tags of the particles that bailed out, among `rows`. Says whether any went where the
    /// program has no code, and so may do anything.
    pub fn bailed_out(&mut self, tags: &[u32], rows: usize, step: u64) -> bool {
        let Some(variant) = &self.variant else { return false };
        let mut sites = tags.iter().filter_map(|&tag| variant.compilation.bailouts.get(tag as usize));
        if sites.clone().any(|site| site.cause == BailoutCause::Stale) {
            (self.stale, self.times_stale) = (true, self.times_stale + 1);
            return true;
        }
        let untraced = sites.clone().find(|site| site.cause == BailoutCause::Untraced);
        if let Some(site) = untraced.or_else(|| sites.next().filter(|_| tags.len() * BAILOUT_SHARE > rows)) {
            let (length, end) = self.last_rest;
            let length =
                if step <= end + length { (length * 2).clamp(LEAST_REST, MOST_REST) } else { LEAST_REST };
            self.last_rest = (length, step + length);
            let why = (site.cause != BailoutCause::Loop).then(|| site.why.clone());
            self.suspension = Some(Box::new(Suspension { why, until: step + length, is_for_churn: false }));
        }
        untraced.is_some()
    }
}
