//! Runs stages on a pool. Neighbouring stages that are programs are fused into one tape, and so
//! one pass over memory; an interpreted entry runs alone, over the whole pool.

use std::ops::Range;
use std::sync::Arc;
use std::time::Instant;

use rustc_hash::FxHashMap;

use super::formulas::{self, COMMON_INPUTS};
use super::motion::{self, Motion};
use super::plan::{EntryState, Stage};
use super::{Call, Code, Controls, Now, Origin, Scripts, flow};
use crate::effect::{Body, EmitterSpec, Entry, Field, Hook};
use crate::error::Result;
use crate::kernel::{Builder, Inputs, Runner, Tape, Type};
use crate::limits::{Budget, Deadline};
use crate::math::ease::Ease;
use crate::math::random::Key;
use crate::particles::{Column, Pool};

/// A tag is its stage's place in the tape, then this many bits of the stage's own.
const TAG_BITS: u32 = 20;
/// The most stages in one tape, which bounds the time to link it.
const MAX_FUSED: usize = 64;
const MAX_CACHED_TAPES: usize = 4096;

/// Whose particles a pool holds, and at what point of their lives.
pub(super) struct Pass<'a> {
    pub scripts: &'a mut dyn Scripts,
    pub spec: &'a EmitterSpec,
    pub entries: &'a mut [EntryState],
    pub emitter: usize,
    pub kind: usize,
    pub eases: [Option<Ease>; 2],
    pub now: Now,
    pub life: Life,
    pub keep_previous: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Life {
    /// Before the first advance. With `given`, `emit` supplied values to some particles.
    Birth {
        given: bool,
    },
    /// Advancing by the rest of the step of birth.
    Newborn,
    Grown,
}

impl Pass<'_> {
    fn key(&self, entry: &Entry) -> Key {
        if matches!(self.life, Life::Birth { .. }) { entry.key } else { entry.key.with(self.now.step) }
    }
}

/// One stage of the tape being put together.
struct Part {
    stage: Stage,
    /// Where its numbers and resources start in the tape's inputs.
    inputs: (usize, usize),
}

pub(super) struct Machine {
    runner: Runner,
    tapes: FxHashMap<Vec<u64>, Tape>,
    /// All that the tape being put together depends on.
    signature: Vec<u64>,
    parts: Vec<Part>,
    /// For each part that is an entry, its code. The rest are left from earlier tapes, since counting
    /// references would be a large share of a small pool's step.
    codes: [Option<Arc<Code>>; MAX_FUSED],
    inputs: Inputs,
    fields: Vec<Field>,
    /// What `Finish` or `Check` found: rows, ascending, and whether each was killed.
    pub due: Vec<(u32, bool)>,
    pub deadline: Deadline,
    pub controls: Controls,
    pub budget: Budget,
    spare_pools: Vec<Pool>,
}

impl Machine {
    pub fn new(threads: Option<usize>, controls: Controls, budget: Budget, deadline: Deadline) -> Machine {
        Machine {
            runner: Runner::new(threads),
            tapes: FxHashMap::default(),
            signature: Vec::new(),
            parts: Vec::new(),
            codes: [const { None }; MAX_FUSED],
            inputs: Inputs::default(),
            fields: Vec::new(),
            due: Vec::new(),
            deadline,
            controls,
            budget,
            spare_pools: Vec::new(),
        }
    }

    /// Lends a pool for work in progress. Its memory is kept for the next time.
    pub fn with_scratch<R>(&mut self, work: impl FnOnce(&mut Machine, &mut Pool) -> R) -> R {
        let mut pool = self.spare_pools.pop().unwrap_or_else(|| Pool::new(&[], None, &self.budget));
        let result = work(self, &mut pool);
        self.spare_pools.push(pool);
        result
    }

    pub fn run(&mut self, stages: &[Stage], pool: &mut Pool, pass: &mut Pass<'_>) -> Result<()> {
        self.due.clear();
        if pool.is_empty() {
            return Ok(());
        }
        self.run_rows(stages, pool, 0..pool.len(), pass, true)
    }

    pub fn run_rows(
        &mut self,
        mut stages: &[Stage],
        pool: &mut Pool,
        rows: Range<usize>,
        pass: &mut Pass<'_>,
        compile: bool,
    ) -> Result<()> {
        while !stages.is_empty() {
            let fused;
            (fused, stages) = stages.split_at(self.gather(stages, pool, pass, compile)?);
            if !self.parts.is_empty() {
                self.run_tape(fused, pool, rows.clone(), pass)?;
            } else if let (true, [Stage::Entry(at), rest @ ..]) = (fused.is_empty(), stages) {
                self.run_alone(*at, pool, rows.clone(), pass)?;
                stages = rest;
            }
        }
        Ok(())
    }

    /// Collects the leading stages that are programs, and says how many stages that covers.
    fn gather(&mut self, stages: &[Stage], pool: &Pool, pass: &mut Pass<'_>, compile: bool) -> Result<usize> {
        let Machine { signature, parts, codes, inputs, controls, .. } = self;
        let schema = &pass.spec.schema;
        parts.clear();
        inputs.resources.clear();
        inputs.numbers.clear();
        inputs.numbers.extend(formulas::common_inputs(pass.now, pass.kind));
        signature.clear();
        let life = match pass.life {
            Life::Birth { given } => u64::from(given),
            Life::Newborn => 2,
            Life::Grown => 3,
        };
        signature.push(life | u64::from(pass.keep_previous) << 2 | u64::from(pool.uses(Column::KILLED)) << 3);

        for (taken, &stage) in stages.iter().enumerate() {
            if parts.len() == MAX_FUSED {
                return Ok(taken);
            }
            let start = (inputs.numbers.len(), inputs.resources.len());
            // Each word's low three bits say what it is, so that no two tapes sign alike.
            match stage {
                Stage::Advance => signature.push(Motion::of(pool).bits() << 3),
                Stage::Finish => signature.push(1),
                Stage::Check => signature.push(2),
                Stage::Tween => {
                    let before = signature.len();
                    signature.extend(motion::aims(schema, pool).map(|(attribute, aim)| {
                        u64::from(aim.unwrap_or(0)) << 32 | schema[attribute].slot.signature() << 3 | 3
                    }));
                    if signature.len() == before {
                        continue;
                    }
                    let number = |ease: Option<Ease>| {
                        ease.map_or(255, |ease| (ease.family as u64) << 2 | ease.ends as u64)
                    };
                    signature.push(number(pass.eases[0]) << 11 | number(pass.eases[1]) << 3 | 4);
                }
                Stage::Entry(at) => {
                    let entry = &pass.spec.entries[at];
                    if entry.hook == Hook::Ease && motion::aims(schema, pool).next().is_none() {
                        continue;
                    }
                    inputs.numbers.extend(pass.key(entry).halves().map(f64::from));
                    let found = match (&entry.body, &pass.entries[at].fields) {
                        (_, Some((code, values))) => {
                            inputs.numbers.extend_from_slice(values);
                            code
                        }
                        (&Body::SphereFlow(arguments), _) => {
                            flow::push_inputs(
                                pass.scripts.arguments(arguments, pass.now.step, controls)?,
                                pass.now,
                                &mut inputs.numbers,
                            );
                            &*flow::CODE
                        }
                        (&Body::Function(function), _) if compile => {
                            let Some((code, own)) = pass.scripts.compiled(function, pass.now.step, controls)
                            else {
                                return Ok(taken);
                            };
                            inputs.numbers.extend_from_slice(&own.numbers);
                            inputs.resources.extend_from_slice(&own.resources);
                            code
                        }
                        _ => return Ok(taken),
                    };
                    signature.push(found.program.id << 3 | 5);
                    let code = &mut codes[parts.len()];
                    if !code.as_ref().is_some_and(|code| Arc::ptr_eq(code, found)) {
                        *code = Some(found.clone());
                    }
                }
            }
            parts.push(Part { stage, inputs: start });
        }
        Ok(stages.len())
    }

    fn code(&self, place: usize) -> Option<&Code> {
        self.codes[place].as_deref().filter(|_| matches!(self.parts[place].stage, Stage::Entry(_)))
    }

    fn link(&self, pool: &Pool, pass: &Pass<'_>) -> Tape {
        let mut b = Builder::default();
        let zero = b.constant(0.0);
        if pass.life != Life::Newborn {
            let dt = b.input(formulas::DT, Type::Real);
            b.substitute(Column::REST, dt);
        }
        if !pool.uses(Column::KILLED) {
            b.substitute(Column::KILLED, zero);
        }
        if pass.life == (Life::Birth { given: false }) {
            b.substitute(Column::GIVEN_KIND, zero);
            pass.spec.schema.all().iter().for_each(|attribute| b.substitute(attribute.slot.given(), zero));
        }
        for (place, part) in (0..).zip(&self.parts) {
            match (part.stage, self.code(place as usize)) {
                (Stage::Entry(at), Some(code)) => {
                    let skipped =
                        pass.spec.entries[at].hook.skipped_by().map_or(zero, |column| b.load(column));
                    let runs = b.equals(skipped, 0.0);
                    let input = |index| {
                        if index < COMMON_INPUTS { index } else { index - COMMON_INPUTS + part.inputs.0 }
                    };
                    b.append(&code.program, runs, input, part.inputs.1, place << TAG_BITS);
                }
                (Stage::Advance, _) => {
                    motion::advance(&mut b, Motion::of(pool), pass.life == Life::Newborn, pass.keep_previous)
                }
                (Stage::Tween, _) => motion::tween(&mut b, &pass.spec.schema, pool, pass.eases),
                (stage, _) => motion::finish(&mut b, stage == Stage::Finish),
            }
        }
        Tape::new(&b.finish())
    }

    fn run_tape(
        &mut self,
        stages: &[Stage],
        pool: &mut Pool,
        rows: Range<usize>,
        pass: &mut Pass<'_>,
    ) -> Result<()> {
        let tape = match self.tapes.get(&self.signature) {
            Some(tape) => tape,
            None => {
                self.deadline.check()?;
                if self.tapes.len() == MAX_CACHED_TAPES {
                    self.tapes.clear();
                }
                let tape = self.link(pool, pass);
                self.tapes.entry(self.signature.clone()).or_insert(tape)
            }
        };
        // Reading the clock on every pass would be a large share of a small pool's step.
        let started = (rows.len() > 256 || pass.now.step % 16 == 1).then(Instant::now);
        let ran = self.runner.run(tape, pool, rows.clone(), &self.inputs, &self.deadline);
        if let Some(started) = started {
            self.share_cost(started, rows.len(), pass);
        }
        ran.and(self.read_reports(pool, pass))?;

        let refused: Vec<_> = self.runner.refused().collect();
        for (_, tag) in &refused {
            if let Stage::Entry(at) = self.parts[(tag >> TAG_BITS) as usize].stage
                && let Body::Function(function) = pass.spec.entries[at].body
            {
                pass.scripts.refused(function, tag & ((1 << TAG_BITS) - 1), pass.now.step);
            }
        }
        for (rows, _) in &refused {
            self.run_rows(stages, pool, rows.clone(), pass, false)?;
        }
        if !refused.is_empty() {
            self.due.sort_unstable();
        }
        Ok(())
    }

    fn share_cost(&self, started: Instant, rows: usize, pass: &mut Pass<'_>) {
        const BUILT_IN_SIZE: usize = 6;
        let size = |place: usize| self.code(place).map_or(BUILT_IN_SIZE, |code| code.program.size()) as f64;
        let for_each = started.elapsed().as_nanos() as f64 / (0..self.parts.len()).map(size).sum::<f64>();
        for (place, part) in self.parts.iter().enumerate() {
            if let Stage::Entry(at) = part.stage {
                pass.entries[at].charge(for_each * size(place), rows);
            }
        }
    }

    fn read_reports(&mut self, pool: &Pool, pass: &Pass<'_>) -> Result<()> {
        let (controls, mut outcome) = (&mut self.controls, Ok(()));
        for (tag, row, words) in self.runner.reports() {
            if tag == motion::DUE {
                self.due.push((row as u32, words[0] != 0.0));
            } else if let (Some(code), Ok(())) = (&self.codes[(tag >> TAG_BITS) as usize], &outcome) {
                let site = &code.emits[(tag & ((1 << TAG_BITS) - 1)) as usize];
                let target = words[0] as usize;
                site.read_fields(&controls.emitters[target].spec.schema, &words[3..], &mut self.fields);
                let origin = if site.spawned {
                    Origin::Spawn { row }
                } else {
                    Origin::Hook { emitter: pass.emitter, parent: pool.id(row) }
                };
                outcome = controls.emit(target, words[1] as u64, words[2] as u16, &self.fields, origin);
            }
        }
        outcome
    }

    fn run_alone(
        &mut self,
        at: usize,
        pool: &mut Pool,
        rows: Range<usize>,
        pass: &mut Pass<'_>,
    ) -> Result<()> {
        let (spec, started, count) = (pass.spec, Instant::now(), rows.len());
        let entry = &spec.entries[at];
        let result = match &entry.body {
            Body::Spawn(spawn) => self.spawn(spawn, pool, rows, pass),
            &Body::Function(function) => {
                let call = Call {
                    hook: entry.hook,
                    level: entry.level(),
                    spec,
                    emitter: pass.emitter,
                    kind: pass.kind,
                    pool,
                    rows,
                    now: pass.now,
                    key: pass.key(entry),
                    newborn: pass.life == Life::Newborn,
                    controls: &mut self.controls,
                };
                pass.scripts.interpret(function, call)
            }
            Body::Fields(_) | Body::SphereFlow(_) => unreachable!("programs are always fused"),
        };
        pass.entries[at].charge(started.elapsed().as_nanos() as f64, count);
        result.map_err(|fault| entry.place.blame(fault))
    }
}
