//! Flattens hooks, which may be functions or tables of them, into entries.

use std::borrow::Cow;

use mlua::{Function, Lua, Value};

use super::native::NativeHook;
use crate::effect::{Body, Entry, Hook, Place};
use crate::error::{Fault, FaultKind, Result};
use crate::math::ease::Ease;
use crate::math::random::Key;
use crate::particles::Schema;
use crate::script::api::{
    Record, as_handle, check_limit, describe, one_of, refuse_maker, register, reveal, wrong,
};
use crate::script::host::Host;
use crate::script::raw;
use crate::script::source::BUILT_IN;
use crate::script::state::PendingSpawn;

pub(super) const HOOKS: [Hook; 4] = [Hook::Init, Hook::Target, Hook::Process, Hook::Complete];
const MAX_NESTING: usize = 16;
const MAX_ENTRIES: usize = 4096;

/// Collects one emitter's entries.
pub(super) struct Entries<'a> {
    pub lua: &'a Lua,
    pub host: &'a Host,
    pub emitter: usize,
    pub schema: Cow<'static, Schema>,
    pub entries: Vec<Entry>,
    pub tables_read: usize,
}

/// The hook being read, and how many of each sort of entry it has so far.
struct Owner {
    hook: Hook,
    kind: Option<usize>,
    key: Key,
    listed: u64,
    tables: u64,
}

impl Entries<'_> {
    /// Reads the hooks of an emitter or kind, and returns its ease.
    pub fn read(&mut self, record: &Record<'_>, kind: Option<usize>, key: Key) -> Result<Ease> {
        let owner = |hook: Hook| Owner { hook, kind, key: key.with_name(hook.name()), listed: 0, tables: 0 };
        record.get("select", |name, value| match value {
            Value::Function(_) => self.add((record, name), &mut owner(Hook::Select), value, 0),
            _ => Err(wrong(name, "a function", value)),
        })?;
        for hook in HOOKS {
            record.get(hook.name(), |name, value| self.add((record, name), &mut owner(hook), value, 0))?;
        }
        let ease = record.get("ease", |name, value| match value {
            Value::Function(function) => match self.named_ease(function) {
                Some(ease) => Ok(ease),
                None => self.add((record, name), &mut owner(Hook::Ease), value, 0).map(|()| Ease::LINEAR),
            },
            Value::String(_) => {
                let eases: Vec<(String, Ease)> = Ease::all().collect();
                one_of(
                    name,
                    value,
                    &eases.iter().map(|(name, ease)| (name.as_str(), *ease)).collect::<Vec<_>>(),
                )
            }
            _ => Err(wrong(name, "a function or a name such as \"quad_out\"", value)),
        })?;
        Ok(ease.unwrap_or(Ease::LINEAR))
    }

    /// `ease = ease.quad_in` means the same as its name.
    fn named_ease(&self, function: &Function) -> Option<Ease> {
        match raw::native_of(self.lua, function)?.function {
            crate::kernel::Function::Ease(ease) => Some(ease),
            _ => None,
        }
    }

    fn is_behaviour_with_dt(&self, function: &Function) -> bool {
        raw::prototype(self.lua, function)
            .is_some_and(|code| code.parameters == 2 && code.chunk.starts_with(BUILT_IN))
    }

    fn push(&mut self, owner: &Owner, key: Key, place: Place, body: Body) {
        self.entries.push(Entry { hook: owner.hook, kind: owner.kind, key, place, body });
    }

    /// `value` is what `record` has under `field`.
    fn add(
        &mut self,
        (record, field): (&Record<'_>, &str),
        owner: &mut Owner,
        value: &Value,
        depth: usize,
    ) -> Result<()> {
        let name = owner.hook.name();
        self.tables_read += 1;
        if depth > MAX_NESTING || self.tables_read > MAX_ENTRIES {
            let message = format!(
                "{name} is too large: an emitter may have {MAX_ENTRIES} entries, in tables {MAX_NESTING} deep"
            );
            return Err(Fault::new(FaultKind::Limit, message));
        }
        if let Value::Table(table) = value {
            reveal(self.host, value)?;
            return self.add_table(&record.nested(field, table.clone()), owner, depth);
        }
        owner.listed += 1;
        let key = owner.key.with(owner.listed);
        let native = as_handle::<NativeHook>(value).map(|native| native.clone());
        match (value, native) {
            (Value::Function(function), _) => {
                refuse_maker(self.host, function)?;
                let (id, place) = register(self.lua, self.host, function, &record.place);
                if owner.hook != Hook::Process && self.is_behaviour_with_dt(function) {
                    return Err(place.blame(Fault::script(format!(
                        "forces and colliders belong in process, not in {name}"
                    ))));
                }
                self.push(owner, key, place, Body::Function(id));
            }
            (_, Some(native)) if owner.hook == Hook::Process => {
                let body = native.body(self.host, self.schema.to_mut())?;
                if let Some((target, values)) = native.spawn {
                    let pending =
                        PendingSpawn { emitter: self.emitter, entry: self.entries.len(), target, values };
                    self.host.state().declarations.spawns.push(pending);
                }
                self.push(owner, key, native.arguments.place, body);
            }
            (_, Some(native)) => {
                return Err(native.arguments.place.blame(Fault::script(format!(
                    "flow.sphere and spawn belong in process, not in {name}"
                ))));
            }
            // `condition and hook` leaves this where the hook is not wanted.
            (Value::Boolean(false), _) => {}
            _ => {
                return Err(Fault::script(format!(
                    "{name} must be a function or a table of them, not {}",
                    describe(value)
                )));
            }
        }
        Ok(())
    }

    fn add_table(&mut self, record: &Record<'_>, owner: &mut Owner, depth: usize) -> Result<()> {
        let has_fields = matches!(owner.hook, Hook::Init | Hook::Target);
        let raw::HookTable { mut fields, mut listed, refused } =
            raw::read_hook_table(self.lua, &record.table, has_fields.then_some(&*self.schema), MAX_ENTRIES)?;
        check_limit("entries in one hook", listed.len(), MAX_ENTRIES)?;
        if let Some(raw::Refused { name, is_function, cause }) = refused {
            let is_attribute = self.schema.find(&name).is_some();
            let fault = match cause {
                _ if is_function && is_attribute => Fault::script(format!(
                    "'{name}' takes a value or a range; to work it out, list a function that sets p.{name}"
                )),
                _ if name == "ease" && !is_attribute => Fault::script(
                    "unknown attribute 'ease'; it is a field of the emitter or kind, beside target",
                ),
                Some(cause) => cause,
                None => Fault::script(format!(
                    "{} takes a list of functions; named fields such as '{name}' belong in init or target",
                    owner.hook.name()
                )),
            };
            return Err(record.blame(&name, fault));
        }
        if !fields.is_empty() {
            fields.sort_by_key(|field| field.attribute);
            owner.tables += 1;
            self.push(
                owner,
                owner.key.with_name("fields").with(owner.tables),
                record.place.clone(),
                Body::Fields(fields),
            );
        }
        listed.sort_by(f64::total_cmp);
        for (expected, index) in (1..).zip(listed) {
            if index != f64::from(expected) {
                return Err(Fault::script(format!(
                    "entry {expected} of {} is nil; is a name misspelt?",
                    owner.hook.name()
                )));
            }
            self.add((record, &expected.to_string()), owner, &record.table.raw_get(expected)?, depth + 1)?;
        }
        Ok(())
    }
}
