//! Tells whether Lua has changed anything that some hooks read, far sooner than reading it all again. It lists
//! only the places that a script can write to, each once.

use std::sync::Arc;

use mlua::Table;
use rustc_hash::FxHashSet;

use super::observer::Guard;
use super::reading::{Fingerprint, Reader, Reading};
use crate::compile::{Asset, Route, TableKey};
use crate::particles::prefetch;
use crate::script::heap::{Item, Object};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Probe {
    Upvalue(usize),
    Globals,
    /// By the string's address.
    Text(usize),
    Number(u64),
    Bool(bool),
    Metatable,
    Length,
}

/// A value, to the bit.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Exact {
    Nil,
    Bool(bool),
    Number(u64),
    Vector([u32; 3]),
    Object(usize),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Sight {
    holder: usize,
    probe: Probe,
    seen: Exact,
}

fn address(object: Object<'_>) -> usize {
    object.handle().0.get()
}

impl Probe {
    /// # Safety
    /// No Lua code is running, and something keeps the probe's string alive.
    #[inline]
    unsafe fn look(self, holder: Object<'_>) -> Option<Exact> {
        let item = match self {
            Probe::Upvalue(index) => holder.upvalue(index)?,
            Probe::Globals => Item::Object(holder.globals()?),
            // SAFETY: the caller's promise.
            Probe::Text(key) => holder.table()?.by_text(unsafe { Object::at(key) }?),
            Probe::Number(bits) => holder.table()?.by_number(f64::from_bits(bits)),
            Probe::Bool(flag) => holder.table()?.by_bool(flag),
            Probe::Metatable => holder.table()?.metatable.map_or(Item::Nil, Item::Object),
            Probe::Length => Item::Number(holder.table()?.length() as f64),
        };
        Some(match item {
            Item::Nil => Exact::Nil,
            Item::Bool(flag) => Exact::Bool(flag),
            Item::Number(number) => Exact::Number(number.to_bits()),
            Item::Vector(parts) => Exact::Vector(parts.map(f32::to_bits)),
            Item::Object(object) => Exact::Object(address(object)),
            Item::Other => return None,
        })
    }
}

/// Those frozen tables that Ennead itself writes to, such as the parameters, all have metatables.
fn can_change(object: Object<'_>) -> bool {
    object.table().is_some_and(|table| !object.is_frozen() || table.metatable.is_some())
}

/// What could make a finished reading of those guards come out otherwise. It is `None` if that is not all in
/// Lua's tables and variables.
pub(super) fn sights(guards: &[Guard], reading: &Reading<'_>) -> Option<Vec<Sight>> {
    let (mut places, objects) = (Vec::new(), &reading.objects);
    for (guard, &found) in guards.iter().zip(objects) {
        let of_table = |of: usize, probe| objects[of].filter(|&table| can_change(table)).zip(Some(probe));
        places.extend(match guard.route {
            Route::Upvalue(of, index) => {
                objects[of].filter(|closure| closure.shares_upvalue(index)).zip(Some(Probe::Upvalue(index)))
            }
            Route::Globals(of) => Some((objects[of]?, Probe::Globals)),
            Route::Field(of, TableKey::Text(_)) => of_table(of, Probe::Text(guard.operand?.0.get())),
            Route::Field(of, TableKey::Number(bits)) => of_table(of, Probe::Number(bits)),
            Route::Field(of, TableKey::Bool(flag)) => of_table(of, Probe::Bool(flag)),
            Route::Metatable(of) => of_table(of, Probe::Metatable),
            Route::Length(of) => of_table(of, Probe::Length),
            Route::Keys(of) if !can_change(objects[of]?) => None,
            Route::Keys(_) | Route::Member(..) | Route::GridSum(_) | Route::Spectrum(_) => return None,
            Route::Hook | Route::Text(_) | Route::Known(_) | Route::Same(..) | Route::Root(_) => None,
            Route::MeshTree(_) | Route::MeshPart(..) | Route::Particles(..) => None,
        });
        if matches!(guard.print, Fingerprint::Asset(Asset::Grid(_)) | Fingerprint::Other) {
            return None;
        }
        // A script could make it weak.
        if let Some(table) = found.filter(|&table| can_change(table)) {
            let metatable = table.table()?.metatable.filter(|&metatable| can_change(metatable));
            places.push((table, Probe::Metatable));
            places.extend(metatable.zip(Some(Probe::Text(reading.reader.builtins.mode()?.0.get()))));
        }
    }
    let sight = |(holder, probe): (Object<'_>, Probe)| {
        // SAFETY: no Lua runs while a reading lives. The variant keeps its operands, and the reader `__mode`.
        Some(Sight { holder: address(holder), probe, seen: unsafe { probe.look(holder) }? })
    };
    places.into_iter().map(sight).collect()
}

#[derive(Clone, Default)]
pub struct Watch {
    sights: Arc<[Sight]>,
    /// Keeps alive every object whose address is in those, so that none is freed and no address is used again.
    _witnesses: Option<Arc<Table>>,
}

impl Watch {
    /// `None` if Lua's memory is used up.
    ///
    /// # Safety
    /// No Lua code has run since `more` were taken, and the hooks and variants that they are of still live.
    pub(super) unsafe fn with(&self, more: Vec<Sight>, reader: &Reader) -> Option<Watch> {
        if more.is_empty() {
            return Some(self.clone());
        }
        let mut listed = FxHashSet::default();
        let all = self.sights.iter().copied().chain(more);
        let sights: Arc<[Sight]> = all.filter(|&sight| listed.insert(sight)).collect();
        let addresses = sights.iter().flat_map(|&Sight { holder, probe, seen }| {
            let key = if let Probe::Text(key) = probe { key } else { 0 };
            [holder, key, if let Exact::Object(seen) = seen { seen } else { 0 }]
        });
        // SAFETY: its witnesses keep the old ones alive, and the caller vouches for the rest.
        let objects = FxHashSet::from_iter(addresses).into_iter().filter_map(|at| unsafe { Object::at(at) });
        Some(Watch { _witnesses: Some(Arc::new(reader.bridge.keep(&reader.lua, objects)?)), sights })
    }

    /// Whether every place still has what was seen there.
    ///
    /// # Safety
    /// Its Lua state is alive, and no other thread is running that.
    #[inline]
    pub unsafe fn holds(&self) -> bool {
        // SAFETY: the caller's promise, and the witnesses keep every object.
        let look = |sight: &Sight| unsafe { sight.probe.look(Object::at(sight.holder)?) };
        self.sights.iter().all(|sight| look(sight) == Some(sight.seen))
    }

    /// Asks for its list to be brought into the cache or, later, the first object in that.
    #[inline]
    pub fn prefetch(&self, objects: bool) {
        match self.sights.first() {
            Some(sight) if objects => prefetch(std::ptr::without_provenance::<u8>(sight.holder)),
            _ => (0..2).for_each(|line| prefetch(self.sights.as_ptr().cast::<[u8; 64]>().wrapping_add(line))),
        }
    }
}
