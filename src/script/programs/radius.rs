//! Runs the `radius` of a cube sphere as a program, for all its directions at once.

use std::sync::Arc;

use glam::Vec3;
use mlua::{Function, Lua};

use super::binding::BindingState;
use super::builtins::Builtins;
use super::reading::{HookFunction, Reader};
use super::variant::{Families, Subject};
use crate::compile::Context;
use crate::effect::{EmitterSpec, Hook};
use crate::kernel::{Backend, Inputs, Job, Outcome, Rows, Runner};
use crate::particles::{AttributeId, Pool};
use crate::script::host::Host;
use crate::script::raw::with_running;
use crate::script::state::PartialLook;
use crate::sim::{Clock, Controls, InitialBirths, formulas};

/// The directions that are run together, which bounds the memory.
const CHUNK: usize = 1 << 15;

/// `None` if it does not compile, or does anything for some direction but return a finite number. Then nothing has
/// happened, and the interpreter is to take them all.
pub fn compiled_radii(
    lua: &Lua,
    host: &Host,
    builtins: Builtins,
    radius: &Function,
    directions: &[Vec3],
) -> Option<Vec<f32>> {
    let (now, look) = (Clock::new(1.0, with_running(|running| running.time)?).now(), PartialLook::default());
    let spec = Arc::new(EmitterSpec::inert("radius", host.caller(lua), host.key, look.over(&look)));
    // It sees no emitter and no grid, so a function that reads one is refused.
    let controls =
        Controls::new(&[], InitialBirths::new(&host.options.limits, &host.budget), now, &host.budget);
    let subject = &mut Subject {
        hook: &HookFunction::new(radius),
        context: Context { hook: Hook::Radius, level: 0, layout: 0 },
        reader: &mut Reader::new(lua, builtins, Vec::new()),
        specs: std::slice::from_ref(&spec),
        host,
        controls: &controls,
    };
    let mut state = BindingState::default();
    state.refresh(subject, Box::<Families>::default, &mut Vec::new(), 0);
    let (code, own) = state.code()?;
    let mut numbers = formulas::common_inputs(now, 0).to_vec();
    numbers.resize(formulas::FIRST_OWN_INPUT, 0.0);
    numbers.extend(&own.numbers);
    let inputs = &Inputs { numbers, resources: own.resources.clone() };

    let (mut runner, mut outcome) = (Runner::new(&host.options), Outcome::default());
    let (executable, mut pool) = (runner.compile(&code.program), Pool::new(&[], None, &host.budget));
    let mut radii = Vec::with_capacity(directions.len());
    for directions in directions.chunks(CHUNK) {
        pool.reset(spec.schema.defaults(), directions.len()).ok()?;
        for (axis, column) in AttributeId::DIRECTION.slot().value().enumerate() {
            let words = pool.words_mut(column).ok()?.iter_mut();
            words.zip(directions).for_each(|(word, direction)| *word = direction[axis].to_bits());
        }
        let job = Job { pool: &mut pool, rows: Rows::All, inputs, deadline: host.deadline() };
        if runner.run(&executable, job, &mut outcome).is_err() || outcome.bailouts().next().is_some() {
            return None;
        }
        radii.extend((0..directions.len()).map(|row| pool.number(AttributeId::SIZE.slot().first(), row)));
    }
    radii.iter().all(|radius| radius.is_finite()).then_some(radii)
}
