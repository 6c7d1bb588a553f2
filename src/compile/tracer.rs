//! The state of one compilation: which particles are running, their variables, and what has been read.

use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::compilation::{BailoutCause, BailoutSite, Context, Hints, Refusal};
use super::outside::{Candidates, Kinds, Observer, Route, Seen, Selector, TableKey};
use super::value::{Captured, Cell, Closure, OwnTable, Value};
use crate::effect::{EmitterSpec, Hook, Place};
use crate::kernel::{Builder, Handle, Kind, Var};
use crate::particles::Column;
use crate::sim::EmitSite;
use crate::sim::formulas;
use crate::syntax::Local;

/// How the reason starts where Lua itself would fail.
pub(crate) const RAISES: &str = "it raises an error: ";

// These bound the time, memory and stack that compiling any hook can take.
const FUEL: usize = 400_000;
const MAX_OPERATIONS: usize = 30_000;
const MAX_READS: usize = 8_000;
const MAX_DEPTH: usize = 100;

/// What the interpreter takes for a call, an allocation or a field of `p`, beside 1 for a plain operation.
pub(super) const CALL_COST: usize = 15;

pub(super) enum Stop {
    /// The hook cannot be compiled.
    Refused(Box<Refusal>),
    /// Every particle on this path bails out.
    Raised,
    /// The loop that is being unrolled has outgrown its share.
    TooLong,
    /// The hook must be traced again, with its numbers in f64.
    Imprecise,
}

pub(super) type Traced<T> = Result<T, Stop>;

/// The particles that have left a function, or its innermost loop.
#[derive(Clone, Copy)]
pub(super) struct Left {
    pub returned: Var,
    pub broke: Var,
    pub continued: Var,
}

impl Left {
    pub const NONE: Left = Left { returned: Var::NEVER, broke: Var::NEVER, continued: Var::NEVER };
}

/// One inlined call.
pub(super) struct CallFrame {
    pub closure: Rc<Closure>,
    pub locals: FxHashMap<Local, Captured>,
    pub varargs: Vec<Value>,
    pub results: Vec<(Var, Vec<Value>)>,
    pub left: Left,
}

/// Something that holds a value, and so may have to be carried from one turn of a loop to the next.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Storage {
    Cell(usize),
    Field(usize, TableKey),
    Metatable(usize),
    Column(Column),
    Stream,
}

impl Storage {
    pub fn is_older_than(&self, made: Made) -> bool {
        match *self {
            Storage::Cell(cell) => cell < made.cells,
            Storage::Field(table, _) | Storage::Metatable(table) => table < made.tables,
            Storage::Column(_) | Storage::Stream => true,
        }
    }
}

/// How many of each thing the hook had made, at some point.
#[derive(Clone, Copy, Default)]
pub(super) struct Made {
    pub cells: usize,
    pub tables: usize,
    pub closures: usize,
}

/// A read's outcome, and where its inputs start.
#[derive(Clone)]
pub(super) struct Found {
    pub read: usize,
    pub seen: Seen,
    pub number: usize,
    pub resource: usize,
}

/// A scan, with its objects in order.
pub(super) struct Survey {
    /// The tables that were scanned, which keeps their address from being used again.
    pub _tables: Candidates,
    pub kinds: Kinds,
    pub objects: Vec<(Kind, Candidates)>,
    pub longest: usize,
}

pub(super) struct Tracer<'a> {
    pub b: Builder,
    pub observer: &'a mut dyn Observer,
    pub hints: &'a mut Hints,
    pub specs: &'a [Arc<EmitterSpec>],
    pub context: Context,
    /// Plain numbers are kept in f64 for each particle.
    pub precise: bool,
    /// Loops are unrolled wherever they fit, and small tables are read item by item, not gathered.
    pub specialised: bool,
    /// That would have made a difference.
    pub could_specialise: bool,

    /// The particles that reach this point. In a real loop, it counts only among those still in it.
    pub active: Var,
    /// What is known of all the particles in the present real loop.
    pub given: Var,
    /// What was there before that loop; `None` outside real loops.
    pub before_loop: Option<Made>,
    /// Each mask whose particles have bailed out, and the condition under which they did.
    pub ruled_out: Vec<(Var, Var)>,
    pub frames: Vec<CallFrame>,
    pub cells: Vec<Cell>,
    pub tables: Vec<OwnTable>,
    pub closures: usize,
    /// Tables that a loop carries by value, which therefore must not change or be told apart.
    pub frozen: Vec<usize>,
    /// What each write to a cell or a table replaced; `None` for a new field.
    pub journal: Vec<(Storage, Option<Value>)>,
    /// The first of `cells` that was assigned to, since `undisturbed` began to watch.
    pub oldest_assigned: usize,
    /// Cells that a multiple assignment may have set already, each with the depth of its call.
    pub half_assigned: Vec<(usize, usize)>,
    /// For an f32 that is chosen among f64s, the same choice in f64.
    pub exact_twins: FxHashMap<Var, Var>,
    /// The state of the random stream.
    pub stream: Var,
    pub emits: Vec<EmitSite>,
    pub volatile: bool,
    /// Why every particle is left to the interpreter, if the trace has gone on past that.
    pub all_leave: Option<Refusal>,
    /// A gather has been made, and some code may have been left out on the strength of what it can find.
    pub has_gathered: bool,
    pub speculates: bool,

    /// Roughly the nanoseconds that the interpreter would take for what has been traced, apart from real loops.
    pub interpreted_cost: usize,
    /// The address of the expression or statement being traced.
    pub site: usize,
    /// The `bulk` past which unrolling gives up.
    pub unroll_limit: usize,
    /// The sites of loops that did not fit.
    pub long_loops: FxHashSet<usize>,
    pub surveys: FxHashMap<(usize, Selector), Rc<Survey>>,
    /// The selectors that have led from tables to tables.
    pub links: Vec<Selector>,
    /// The last name under which each outside table was reached, for reasons.
    pub table_names: FxHashMap<usize, Arc<str>>,

    /// The last line reached in the script's own code.
    place: Option<Place>,
    pub found: FxHashMap<Route, Found>,
    /// The first read of each table and closure.
    pub first_reads: FxHashMap<Handle, usize>,
    pub pins: Vec<(usize, f64)>,
    /// The inputs that are lengths of lists.
    pub lengths: FxHashSet<usize>,
    pub bailouts: Vec<BailoutSite>,
    spent: usize,
    depth: usize,
}

impl<'a> Tracer<'a> {
    pub fn new(
        observer: &'a mut dyn Observer,
        hints: &'a mut Hints,
        specs: &'a [Arc<EmitterSpec>],
        context: Context,
        precise: bool,
        specialised: bool,
    ) -> Self {
        let mut b = Builder::default();
        Tracer {
            stream: formulas::stream(&mut b),
            b,
            observer,
            hints,
            specs,
            context,
            precise,
            specialised,
            could_specialise: false,
            active: Var::ALWAYS,
            given: Var::ALWAYS,
            before_loop: None,
            ruled_out: Vec::new(),
            frames: Vec::new(),
            cells: Vec::new(),
            tables: Vec::new(),
            closures: 0,
            frozen: Vec::new(),
            journal: Vec::new(),
            oldest_assigned: usize::MAX,
            half_assigned: Vec::new(),
            exact_twins: FxHashMap::default(),
            emits: Vec::new(),
            volatile: false,
            all_leave: None,
            has_gathered: false,
            speculates: false,
            interpreted_cost: 0,
            site: 0,
            unroll_limit: usize::MAX,
            long_loops: FxHashSet::default(),
            surveys: FxHashMap::default(),
            links: Vec::new(),
            table_names: FxHashMap::default(),
            place: None,
            found: FxHashMap::default(),
            first_reads: FxHashMap::default(),
            pins: Vec::new(),
            lengths: FxHashSet::default(),
            bailouts: Vec::new(),
            spent: 0,
            depth: 0,
        }
    }

    pub fn spec(&self) -> &'a EmitterSpec {
        &self.specs[self.context.layout]
    }

    pub fn is_pixel(&self) -> bool {
        self.context.hook == Hook::Pixel
    }

    pub fn frame(&mut self) -> &mut CallFrame {
        self.frames.last_mut().expect("code is traced only inside a call")
    }

    fn refusal(&self, reason: impl Into<String>) -> Refusal {
        Refusal { reason: reason.into(), place: self.place.clone() }
    }

    pub fn refuse<T>(&self, reason: impl Into<String>) -> Traced<T> {
        Err(Stop::Refused(Box::new(self.refusal(reason))))
    }

    pub fn require_precision(&self) -> Traced<()> {
        if self.precise { Ok(()) } else { Err(Stop::Imprecise) }
    }

    /// A tag for particles that bail out here.
    pub fn new_tag(&mut self, reason: impl Into<String>, cause: BailoutCause) -> u32 {
        self.bailouts.push(BailoutSite { why: self.refusal(reason), cause });
        self.bailouts.len() as u32 - 1
    }

    /// Leaves the running particles in which `mask` is set to the interpreter, and says whether that is
    /// all of them. What they would do next must still be traced, since it may touch what others read.
    pub fn bail_out(&mut self, mask: Var, reason: &str) -> Traced<bool> {
        match self.b.and(self.active, mask) {
            Var::NEVER => Ok(false),
            Var::ALWAYS if self.before_loop.is_none() => self.refuse(reason),
            leaving => {
                let tag = self.new_tag(reason, BailoutCause::Branch);
                self.b.bail_out(&[self.active, mask], tag);
                Ok(leaving == self.active)
            }
        }
    }

    /// Leaves the running particles to the interpreter, for a call that changes nothing which hooks read.
    pub fn speak(&mut self, reason: &str) -> Traced<()> {
        if self.active != Var::ALWAYS || self.before_loop.is_some() {
            self.bail_out(Var::ALWAYS, reason)?;
        } else if self.all_leave.is_none() {
            self.all_leave = Some(self.refusal(reason));
        }
        Ok(())
    }

    /// Lua certainly raises an error here, for the running particles in which `mask` is set.
    pub fn raise_where(&mut self, mask: Var, what: &str) -> Traced<()> {
        if self.bail_out(mask, &format!("{RAISES}{what}"))? { Err(Stop::Raised) } else { Ok(()) }
    }

    pub fn raise<T>(&mut self, what: &str) -> Traced<T> {
        self.raise_where(Var::ALWAYS, what).and(Err(Stop::Raised))
    }

    pub fn spend(&mut self, fuel: usize) {
        self.spent += fuel;
    }

    /// For work on the items of outside tables.
    pub fn spend_on_slots(&mut self, slots: usize) {
        self.spend(slots / 256);
    }

    fn fuel_used(&self) -> usize {
        self.spent + self.b.reasoning() / 16
    }

    pub fn share_of_fuel(&self) -> f64 {
        self.fuel_used() as f64 / FUEL as f64
    }

    /// The operations written so far, and the fuel used as its worth in those.
    pub fn bulk(&self) -> usize {
        self.b.size() + self.fuel_used() / (FUEL / MAX_OPERATIONS)
    }

    fn check_size(&self) -> Traced<()> {
        if self.fuel_used() > FUEL || self.b.size() > MAX_OPERATIONS || self.found.len() > MAX_READS {
            return self.refuse(format!(
                "it is too large once its calls are inlined: the limit is {MAX_OPERATIONS} operations"
            ));
        }
        if self.bulk() > self.unroll_limit { Err(Stop::TooLong) } else { Ok(()) }
    }

    /// Does `work`, which may come back here, one level deeper.
    pub fn nested<T>(&mut self, work: impl FnOnce(&mut Self) -> Traced<T>) -> Traced<T> {
        self.spend(1);
        self.check_size()?;
        if self.depth == MAX_DEPTH {
            return self.refuse(
                "its calls nest too deeply; recursion compiles only to a depth that is written as a number",
            );
        }
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        result
    }

    /// Traces one piece of syntax on `line`.
    pub fn at<S, T>(
        &mut self,
        syntax: &S,
        line: u32,
        work: impl FnOnce(&mut Self) -> Traced<T>,
    ) -> Traced<T> {
        let file = self.frames[self.frames.len() - 1].closure.source.user_name().cloned();
        let outer = file.map(|file| self.place.replace(Place { file, line }));
        let outer_site = std::mem::replace(&mut self.site, std::ptr::from_ref(syntax).addr());
        self.interpreted_cost += 1;
        let result = self.nested(work);
        self.site = outer_site;
        if let Some(outer @ Some(_)) = outer {
            self.place = outer;
        }
        result
    }

    /// Those of `particles` that have not left the present function or loop.
    pub fn staying(&mut self, particles: Var) -> Var {
        let Left { returned, broke, continued } = self.frames.last().map_or(Left::NONE, |frame| frame.left);
        [returned, broke, continued]
            .into_iter()
            .fold(particles, |staying, left| self.b.and_not(staying, left))
    }

    /// Does `work` for the running particles in which `mask` is set. Gives `None` if there are
    /// none, or all bail out. Those need no mask afterwards, since all that they do is undone.
    pub fn branch<T>(&mut self, mask: Var, work: impl FnOnce(&mut Self) -> Traced<T>) -> Traced<Option<T>> {
        self.check_size()?;
        let outer = self.active;
        self.active = self.b.and(outer, mask);
        let result = if self.active == Var::NEVER {
            // What a gather finds later may lead here.
            self.speculates |= self.has_gathered;
            Err(Stop::Raised)
        } else {
            work(self)
        };
        self.active = self.staying(outer);
        match result {
            Ok(value) => Ok(Some(value)),
            Err(Stop::Raised) => Ok(None),
            Err(stop) => Err(stop),
        }
    }
}
