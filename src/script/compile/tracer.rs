//! The state of one compilation: which particles are running, their variables, and what has been read.

use std::rc::Rc;
use std::sync::Arc;

use mlua::Function;
use rustc_hash::FxHashMap;

use super::Refusal;
use super::cache::{Pin, Variant};
use super::outside::{Key, Observer, Reading, Route, Seen};
use super::value::{Closure, Value};
use crate::effect::{EmitterSpec, Hook, Place};
use crate::kernel::{Builder, Inputs, Op, Type, Var};
use crate::particles::AttributeType;
use crate::script::host::Host;
use crate::script::raw::{self, Prototype};
use crate::script::source::Source;
use crate::sim::formulas::FIRST_OWN_INPUT;
use crate::sim::{Code, EmitSite};
use crate::syntax::Local;

// These bound the time, memory and stack that compiling any hook can take.
const FUEL: usize = 200_000;
const MAX_OPERATIONS: usize = 20_000;
const MAX_READS: usize = 8_000;
const MAX_DEPTH: usize = 100;

/// Where a function is used, which its program depends on.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Context {
    pub hook: Hook,
    pub level: usize,
    /// The first emitter with the same attributes and kinds.
    pub layout: usize,
}

pub(super) enum Stop {
    /// The hook cannot be compiled.
    Refused(Box<Refusal>),
    /// Every particle on this path meets an error, and is left to the interpreter.
    Raised,
}

pub(super) type Traced<T> = Result<T, Stop>;

#[derive(Clone, Copy)]
pub(super) enum Captured {
    /// A local of the hook's own, by its place in `Tracer::cells`.
    Cell(usize),
    /// An upvalue of a live closure: the closure's read, and the upvalue's index.
    Shared(usize, usize),
}

/// One inlined call.
pub(super) struct Frame {
    pub closure: Rc<Closure>,
    pub locals: FxHashMap<Local, Captured>,
    pub varargs: Vec<Value>,
    pub results: Vec<(Var, Vec<Value>)>,
    /// The particles that have left by `return`, and the innermost loop by `break` and `continue`.
    pub left: [Var; 3],
}

/// A variable or table, and the mask under which it came to be.
pub(super) struct Held<T> {
    pub born: Var,
    pub contents: T,
}

/// A read's outcome, and where its inputs start.
#[derive(Clone)]
pub(super) struct Found {
    pub read: usize,
    pub seen: Seen,
    pub number: usize,
    pub resource: usize,
}

pub(super) struct Tracer<'a> {
    pub b: Builder,
    pub host: &'a Host,
    pub specs: &'a [Arc<EmitterSpec>],
    pub context: Context,
    /// The particles that reach this point.
    pub active: Var,
    pub frames: Vec<Frame>,
    pub cells: Vec<Held<Value>>,
    /// The first of `cells` that was assigned to, since `undisturbed` began to watch.
    pub oldest_assigned: usize,
    pub tables: Vec<Held<Vec<(Key, Value)>>>,
    /// The state of the random stream.
    pub stream: Var,
    pub emits: Vec<EmitSite>,
    pub volatile: bool,
    /// The last line reached in the script's own code.
    place: Option<Place>,
    observer: &'a mut Observer,
    reading: Reading<'a>,
    reads: Vec<(Route, Seen)>,
    found: FxHashMap<Route, Found>,
    pins: Vec<Pin>,
    hazards: Vec<Refusal>,
    spent: usize,
    depth: usize,
}

impl<'a> Tracer<'a> {
    pub fn compile(
        host: &'a Host,
        controls: &'a crate::sim::Controls,
        observer: &'a mut Observer,
        specs: &'a [Arc<EmitterSpec>],
        hook: &Function,
        context: Context,
    ) -> (Variant, Inputs) {
        let mut b = Builder::default();
        let mut tracer = Tracer {
            stream: crate::sim::formulas::stream(&mut b),
            b,
            host,
            specs,
            context,
            active: Var::ALWAYS,
            frames: Vec::new(),
            cells: Vec::new(),
            oldest_assigned: usize::MAX,
            tables: Vec::new(),
            emits: Vec::new(),
            volatile: false,
            place: None,
            observer,
            reading: Reading::new(hook, controls),
            reads: Vec::new(),
            found: FxHashMap::default(),
            pins: Vec::new(),
            hazards: Vec::new(),
            spent: 0,
            depth: 0,
        };
        let traced = tracer.run_hook();
        let Tracer { b, emits, reads, pins, hazards, volatile, reading, .. } = tracer;
        let outcome = match traced {
            Err(Stop::Refused(refusal)) => Err(*refusal),
            Ok(()) | Err(Stop::Raised) => Ok(Arc::new(Code { program: b.finish(), emits })),
        };
        (Variant { reads, pins, volatile: volatile && outcome.is_ok(), outcome, hazards }, reading.inputs)
    }

    pub fn spec(&self) -> &'a EmitterSpec {
        &self.specs[self.context.layout]
    }

    pub fn frame(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("code is traced only inside a call")
    }

    pub fn refuse<T>(&self, reason: impl Into<String>) -> Traced<T> {
        Err(Stop::Refused(Box::new(Refusal { reason: reason.into(), place: self.place.clone() })))
    }

    /// Lua certainly raises an error here, for the running particles in which `mask` is set.
    pub fn raise_where(&mut self, mask: Var, what: &str) -> Traced<()> {
        let reason = format!("it raises an error: {what}");
        match self.b.and(self.active, mask) {
            Var::NEVER => Ok(()),
            Var::ALWAYS => self.refuse(reason),
            failing => {
                self.b.refuse(failing, self.hazards.len() as u32);
                self.hazards.push(Refusal { reason, place: self.place.clone() });
                if failing == self.active { Err(Stop::Raised) } else { Ok(()) }
            }
        }
    }

    pub fn raise<T>(&mut self, what: &str) -> Traced<T> {
        self.raise_where(Var::ALWAYS, what).and(Err(Stop::Raised))
    }

    pub fn spend(&mut self, fuel: usize) {
        self.spent += fuel;
    }

    fn check_size(&self) -> Traced<()> {
        if self.spent > FUEL || self.b.size() > MAX_OPERATIONS || self.reads.len() > MAX_READS {
            return self
                .refuse("it is too large once its loops are unrolled and its calls inlined; shorten a loop");
        }
        Ok(())
    }

    /// Traces one piece of syntax on `line`.
    pub fn at<T>(&mut self, line: u32, work: impl FnOnce(&mut Self) -> Traced<T>) -> Traced<T> {
        let source = &self.frames[self.frames.len() - 1].closure.source;
        let outer =
            (!source.is_built_in()).then(|| self.place.replace(Place { file: source.name.clone(), line }));
        self.spend(1);
        self.check_size()?;
        if self.depth == MAX_DEPTH {
            return self.refuse("its calls nest too deeply; recursion compiles only when it ends at the same depth for all particles");
        }
        self.depth += 1;
        let result = work(self);
        self.depth -= 1;
        if let Some(outer @ Some(_)) = outer {
            self.place = outer;
        }
        result
    }

    /// Those of `particles` that have not left the present function or loop.
    pub fn staying(&mut self, particles: Var) -> Var {
        let left = self.frames.last().map_or([Var::NEVER; 3], |frame| frame.left);
        left.into_iter().fold(particles, |staying, left| self.b.and_not(staying, left))
    }

    /// Does `work` for the running particles in which `mask` is set. Gives `None` if there are
    /// none, or all meet an error. Those need no mask afterwards, since their batch is run again.
    pub fn branch<T>(&mut self, mask: Var, work: impl FnOnce(&mut Self) -> Traced<T>) -> Traced<Option<T>> {
        self.check_size()?;
        let outer = self.active;
        self.active = self.b.and(outer, mask);
        let result = if self.active == Var::NEVER { Err(Stop::Raised) } else { work(self) };
        self.active = self.staying(outer);
        match result {
            Ok(value) => Ok(Some(value)),
            Err(Stop::Raised) => Ok(None),
            Err(refused) => Err(refused),
        }
    }

    /// Joins the results of those branches that had any.
    pub fn survivors(&mut self, arms: Vec<(Var, Vec<Value>)>) -> Traced<Vec<Value>> {
        if arms.is_empty() { Err(Stop::Raised) } else { Ok(self.join_lists(arms)) }
    }

    /// The present value of a uniform number, which the program then holds to.
    pub fn pin(&mut self, number: Var) -> Option<f64> {
        if self.b.as_constant(number).is_none() {
            self.spend(self.b.size() / 32);
        }
        let (inputs, mut pins) = (&self.reading.inputs, Vec::new());
        let value = self.b.resolve(number, &mut |op, args| {
            let pin = match op {
                Op::Input(at) => {
                    (at as usize).checked_sub(FIRST_OWN_INPUT).map(|at| Pin::Input(at, inputs.numbers[at]))?
                }
                Op::Element(list) => {
                    Pin::Element(list as usize, args[0], inputs.resources[list as usize].element(args[0]))
                }
                _ => return None,
            };
            pins.push(pin);
            let (Pin::Input(_, value) | Pin::Element(_, _, value)) = pin;
            Some(value)
        })?;
        pins.retain(|pin| !self.pins.contains(pin));
        self.pins.extend(pins);
        Some(value)
    }

    pub fn look(&mut self, route: Route) -> Found {
        if let Some(found) = self.found.get(&route) {
            return found.clone();
        }
        let (number, resource) =
            (FIRST_OWN_INPUT + self.reading.inputs.numbers.len(), self.reading.inputs.resources.len());
        let found = Found {
            read: self.reads.len(),
            seen: self.observer.read(&route, &mut self.reading),
            number,
            resource,
        };
        self.reads.push((route.clone(), found.seen.clone()));
        self.found.insert(route, found.clone());
        found
    }

    pub fn read(&mut self, route: Route) -> Traced<Value> {
        let Found { read, seen, number, resource } = self.look(route);
        Ok(match seen {
            Seen::Nil => Value::Nil,
            Seen::Plain(AttributeType::Number) => Value::Number(self.b.input(number, Type::Real)),
            Seen::Plain(AttributeType::Bool) => Value::Bool(self.b.input(number, Type::Mask)),
            Seen::Plain(ty) => Value::plain(
                ty,
                &(0..ty.width()).map(|at| self.b.input(number + at, Type::Real)).collect::<Vec<_>>(),
            ),
            Seen::Text(text) => Value::Text(text),
            Seen::Table => Value::Outside(read),
            Seen::Closure(code) => Value::Closure(Rc::new(self.live_closure(read, &code)?)),
            Seen::Builtin(name) => Value::Builtin(name),
            Seen::Emitter(layout) => Value::Emitter { read, index: self.b.input(number, Type::Real), layout },
            Seen::Object => Value::Object(read),
            Seen::Mesh => Value::Mesh { read, resource },
            Seen::Other if matches!(self.reads[read].0, Route::Member(..)) => {
                return self.raise("it reads a field that does not exist");
            }
            _ => Value::Other,
        })
    }

    fn live_closure(&mut self, read: usize, code: &Prototype) -> Traced<Closure> {
        let matched = self.host.source(&code.chunk).and_then(|source| {
            let captured = self.match_source(read, code, &source)?;
            Some(Closure { source, definition: code.index, captured, home: read })
        });
        matched.map_or_else(|| self.refuse("its file nests too deeply, or has syntax that the compiler cannot read; move the hook to a simpler file"), Ok)
    }

    /// The closure's upvalues as locals of its source, if all that Luau knows of it agrees with that source.
    fn match_source(&self, read: usize, code: &Prototype, source: &Source) -> Option<Vec<(Local, Captured)>> {
        let tree = source.tree()?;
        let definition = tree.functions.get(code.index).filter(|definition| {
            (definition.lines.0..=definition.lines.1).contains(&code.line)
                && (definition.parameters.len(), definition.variadic) == (code.parameters, code.variadic)
        })?;
        let function = self.reading.values[read].as_function()?;
        let capture = |index: usize| {
            let mut name = String::new();
            raw::upvalue(&self.observer.lua, function, index, Some(&mut name))?;
            let local =
                definition.captures.iter().find(|local| *tree.local_names[local.0 as usize] == name)?;
            Some((*local, Captured::Shared(read, index)))
        };
        (0..code.upvalues).map(capture).collect()
    }
}
