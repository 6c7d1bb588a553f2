//! The particles that queries find, and loops over them, in the interpreter.

use std::ffi::c_int;
use std::sync::Arc;

use mlua::{Function, Lua, Table, Value};

use super::stack::{Item, PARTICLE_TAG, Stack, Tagged, c_function, closure, upvalue};
use super::with_running;
use crate::effect::EmitterSpec;
use crate::error::{Fault, Result};
use crate::math::simd::Baseline;
use crate::math::vector::Vector;
use crate::neighbours::{Field, Found, Listed, NO_ROW, Probe, Resume};
use crate::particles::{AttributeId, AttributeType, Column};
use crate::sim::readings::{self, LegReading, Reading};
use crate::sim::{FindOriginal, Snapshot};

/// `q`. One that is kept past its snapshot follows its particle, by id.
#[derive(Clone, Copy)]
pub struct Neighbour {
    emitter: usize,
    id: u64,
    serial: u64,
    row: u32,
    /// It is `q.to` if true, and `q.from` if false.
    leg: Option<bool>,
}

/// What `near` gives or, with no probe, `all`. Each loop over it starts afresh.
#[derive(Clone, Copy)]
pub struct Search {
    pub emitter: usize,
    pub probe: Option<Probe>,
}

/// An offset and its length.
type Way = (Vector<f32>, f32);

/// The state of one loop.
#[derive(Clone, Copy)]
struct Walk {
    search: Search,
    /// That of its snapshot, once it has begun.
    serial: Option<u64>,
    resume: Resume,
    found: Found,
    listed: Listed,
    at: usize,
}

// SAFETY: no other type has this tag.
unsafe impl Tagged for Neighbour {
    const TAG: c_int = 102;
}

// SAFETY: no other type has this tag.
unsafe impl Tagged for Search {
    const TAG: c_int = 103;
}

// SAFETY: no other type has this tag.
unsafe impl Tagged for Walk {
    const TAG: c_int = 104;
}

/// Lends an emitter's snapshot. While the script loads there are no particles, and this gives `None`.
pub fn look<R>(
    emitter: usize,
    look: impl FnOnce(&mut Snapshot, FindOriginal<'_, '_>) -> Result<R>,
) -> Result<Option<R>> {
    with_running(|running| running.look(emitter, look)).unwrap_or(Ok(None))
}

impl Neighbour {
    /// `None` for [`NO_ROW`].
    pub fn in_row(
        row: u32,
        snapshot: &mut Snapshot,
        find: FindOriginal<'_, '_>,
    ) -> Result<Option<Neighbour>> {
        let (emitter, serial, points) = (snapshot.emitter, snapshot.serial, snapshot.points(find)?);
        Ok((row != NO_ROW).then(|| Neighbour { emitter, id: points.id(row), serial, row, leg: None }))
    }

    fn present_row(&self, snapshot: &mut Snapshot, find: FindOriginal<'_, '_>) -> Result<u32> {
        match if self.serial == snapshot.serial {
            self.row
        } else {
            snapshot.points(find)?.row_of(self.id)?
        } {
            NO_ROW => Err(Fault::script(format!(
                "particle {} has ended since it was found; keep its id, and see if emitter:get(id) finds it",
                self.id
            ))),
            row => Ok(row),
        }
    }
}

pub fn to_lua(lua: &Lua, value: impl Tagged) -> Result<Value> {
    Stack::make(lua, |stack| stack.push_tagged(value))
}

/// The emitter and the id of `p` or a `q`.
fn identity(stack: &Stack, at: c_int) -> Option<(usize, u64)> {
    match stack.tagged::<Neighbour>(at) {
        Some(other) => other.leg.is_none().then_some((other.emitter, other.id)),
        None if stack.has_tag(at, PARTICLE_TAG) => {
            with_running(|running| running.cursor().map(|own| (own.call.emitter, own.call.pool.id(own.row))))?
        }
        None => None,
    }
}

/// A search about `p` or a `q` that passes over it, with no radius yet. `None` for any other value.
pub fn search_about(lua: &Lua, particle: &Value) -> Result<Option<(usize, Probe)>> {
    let position = AttributeId::POSITION.slot();
    Stack::with(lua, particle, |stack| {
        let Some((emitter, except)) = identity(stack, 1) else { return Ok(None) };
        let centre = match stack.tagged::<Neighbour>(1) {
            Some(other) => look(emitter, |snapshot, find| {
                let (row, first) = (other.present_row(snapshot, find)?, Field::Column(position.first()));
                numbers(snapshot, find, AttributeType::Vector, first, row).map(|[x, y, z, _]| [x, y, z])
            })?,
            None => with_running(|running| Some(running.cursor()?.numbers(position.columns()))).flatten(),
        };
        Ok(centre.map(|centre| (emitter, Probe { centre, radius: 0.0, except })))
    })
}

fn numbers(
    snapshot: &mut Snapshot,
    find: FindOriginal<'_, '_>,
    ty: AttributeType,
    first: Field,
    row: u32,
) -> Result<[f32; 4]> {
    let mut numbers = [0.0; 4];
    for (at, number) in numbers[..ty.width()].iter_mut().enumerate() {
        *number = snapshot.number(first.component(at), row, find)?;
    }
    Ok(numbers)
}

/// What a field of `q` holds. It is pushed only once nothing is lent, since pushing can raise an error.
enum Read {
    Item(Item<'static>),
    Kind(Arc<EmitterSpec>, usize),
    Leg(bool),
    Method,
}

fn read(other: Neighbour, name: &str, snapshot: &mut Snapshot, find: FindOriginal<'_, '_>) -> Result<Read> {
    let reading = match other.leg {
        None => readings::field(&snapshot.spec, &snapshot.needs, name)?,
        Some(target) => {
            let LegReading { ty, first, aim } =
                readings::leg_field(&snapshot.spec, &snapshot.needs, name, target)?;
            let row = other.present_row(snapshot, find)?;
            if aim.map(|aim| snapshot.number(aim, row, find)).transpose()? == Some(0.0) {
                return Ok(Read::Item(Item::Nil));
            }
            Reading::Value(ty, first)
        }
    };
    let mut value = |ty, first| {
        let row = other.present_row(snapshot, find)?;
        numbers(snapshot, find, ty, first, row)
    };
    Ok(match reading {
        Reading::Value(ty, first) => Read::Item(Item::plain(ty, value(ty, first)?)),
        Reading::Index => {
            Read::Item(Item::Number(value(AttributeType::Number, Field::Column(Column::INDEX))?[0].into()))
        }
        Reading::Id => Read::Item(Item::Number(other.id as f64)),
        Reading::Kind => {
            let kind = value(AttributeType::Number, Field::Kind)?[0];
            Read::Kind(snapshot.spec.clone(), kind as usize)
        }
        Reading::Leg { target } => Read::Leg(target),
        Reading::Query => Read::Method,
    })
}

fn index(stack: &Stack) -> Result<c_int> {
    let Some(other) = stack.tagged::<Neighbour>(1) else { return Ok(0) };
    let unnamed;
    let name = match stack.get(2) {
        Item::Text(text) if let Ok(name) = str::from_utf8(text) => name,
        _ => {
            unnamed = stack.name(2);
            &unnamed
        }
    };
    Ok(match look(other.emitter, |snapshot, find| read(other, name, snapshot, find))? {
        Some(Read::Item(item)) => stack.push(item),
        Some(Read::Kind(spec, kind)) => stack.push(Item::Text(spec.kinds[kind].name.as_bytes())),
        Some(Read::Leg(target)) => stack.push_tagged(Neighbour { leg: Some(target), ..other }),
        Some(Read::Method) => stack.push_field(upvalue(1), 2).into(),
        None => 0,
    })
}

fn assign(_: &Stack) -> Result<c_int> {
    Err(readings::read_only())
}

fn equal(stack: &Stack) -> Result<c_int> {
    let is_same = match (identity(stack, 1), identity(stack, 2)) {
        (None, None) => stack.raw_equal(1, 2),
        (left, right) => left == right,
    };
    Ok(stack.push(Item::Bool(is_same)))
}

fn begin_loop(stack: &Stack) -> Result<c_int> {
    let Some(search) = stack.tagged::<Search>(1) else { return Ok(0) };
    let walk = Walk {
        search,
        serial: None,
        resume: Resume::default(),
        found: [0; _],
        listed: Listed::default(),
        at: 0,
    };
    Ok(stack.push_copy(upvalue(1)) + stack.push_tagged(walk))
}

impl Walk {
    /// The next particle and, in a search by place, the way to it.
    fn step(
        &mut self,
        snapshot: &mut Snapshot,
        find: FindOriginal<'_, '_>,
    ) -> Result<Option<(Neighbour, Option<Way>)>> {
        let is_first = self.serial.is_none();
        if *self.serial.get_or_insert(snapshot.serial) != snapshot.serial {
            return Err(Fault::script(
                "the particles changed during this loop over them, as after a wait; collect them in a table first",
            ));
        }
        let Some(probe) = self.search.probe else {
            self.at += usize::from(!is_first);
            let row = if self.at < snapshot.len { snapshot.rows(find)?.word(self.at) } else { NO_ROW };
            return Ok(Neighbour::in_row(row, snapshot, find)?.map(|other| (other, None)));
        };
        let points = snapshot.points(find)?;
        if is_first || (self.at == self.listed.count && self.listed.has_more) {
            (self.listed, self.at) =
                (points.within(Baseline, &probe, &mut self.resume, &mut self.found, &mut 0)?, 0);
        }
        let Some(&row) = self.found[..self.listed.count].get(self.at) else { return Ok(None) };
        self.at += 1;
        let way = points.offset(probe.centre, row);
        Ok(Neighbour::in_row(row, snapshot, find)?.map(|other| (other, Some(way))))
    }
}

fn next(stack: &Stack) -> Result<c_int> {
    let Some(mut walk) = stack.tagged::<Walk>(1) else { return Ok(0) };
    let Some((other, way)) = look(walk.search.emitter, |snapshot, find| walk.step(snapshot, find))?.flatten()
    else {
        return Ok(0);
    };
    stack.set_tagged(1, walk);
    let pushed = stack.push_tagged(other);
    Ok(way.map_or(pushed, |(offset, distance)| {
        pushed + stack.push(Item::Vector(offset)) + stack.push(Item::Number(distance.into()))
    }))
}

/// `methods` are `p`'s. Gives the `__eq` that `p` must share with `q`.
pub(super) fn install(lua: &Lua, methods: &Table) -> mlua::Result<Function> {
    let equal = closure(lua, c_function!(equal), ())?;
    let metatable = |name: &str| lua.create_table_from([("__type", name), ("__metatable", name)]);
    let (neighbours, searches) = (metatable("particle")?, metatable("query")?);
    neighbours.set("__index", closure(lua, c_function!(index), methods)?)?;
    neighbours.set("__newindex", closure(lua, c_function!(assign), ())?)?;
    neighbours.set("__eq", &equal)?;
    searches.set("__iter", closure(lua, c_function!(begin_loop), closure(lua, c_function!(next), ())?)?)?;
    Neighbour::register(lua, neighbours)?;
    Search::register(lua, searches)?;
    Walk::register(lua, metatable("query")?)?;
    Ok(equal)
}
