//! Shows a hook's surroundings to the compiler, and records what it looks at.

use std::sync::Arc;

use mlua::{Table, Value, ffi};

use super::reading::{Fingerprint, KeyPrint, Reading};
use crate::compile::{ClosureSource, Observer, Route, Scan, Seen, Selector, SourceFile, TableKey};
use crate::effect::Needs;
use crate::kernel::{Handle, Inputs};
use crate::script::heap::{self, Object};
use crate::script::host::Host;
use crate::script::raw;
use crate::script::source::LuaFile;
use crate::sim::grids::Layout;
use crate::syntax::Tree;

/// The longest string that a program takes as a constant.
const MAX_TEXT_BYTES: usize = 1024;

/// One read that a program rests on.
pub(super) struct Guard {
    pub route: Route,
    /// The string in the route, or its known object.
    pub operand: Option<Handle>,
    pub print: Fingerprint,
}

pub(super) struct Recorder<'a> {
    pub reading: Reading<'a>,
    pub host: &'a Host,
    pub guards: Vec<Guard>,
    /// How many numbers and resources there were before each read.
    pub input_counts: Vec<(usize, usize)>,
}

impl SourceFile for LuaFile {
    fn user_name(&self) -> Option<&Arc<str>> {
        (!self.is_built_in()).then_some(&self.name)
    }

    fn syntax(&self) -> Option<&Tree> {
        self.tree()
    }
}

impl<'a> Recorder<'a> {
    fn object(&self, handle: Handle) -> Option<Object<'a>> {
        // SAFETY: every handle here is one that the reading found, or that a scan did.
        unsafe { self.reading.object(handle) }
    }

    fn text(&self, handle: Handle) -> Option<Arc<str>> {
        let bytes = self.object(handle)?.text().filter(|bytes| bytes.len() <= MAX_TEXT_BYTES)?;
        str::from_utf8(bytes).ok().map(Arc::from)
    }

    fn describe(&self, print: &Fingerprint) -> Option<Seen> {
        Some(match *print {
            Fingerprint::Nil => Seen::Nil,
            Fingerprint::Plain(ty) => Seen::Plain(ty),
            Fingerprint::Exactly(function) if self.object(function)?.tag() == ffi::LUA_TFUNCTION => {
                Seen::Builtin(self.reading.reader.builtins.name(function))
            }
            Fingerprint::Exactly(text) => Seen::Text(self.text(text)?),
            Fingerprint::Table => Seen::Table,
            Fingerprint::Buffer => Seen::Buffer,
            Fingerprint::Closure(_) => Seen::Closure,
            Fingerprint::Emitter(layout) => Seen::Emitter(layout),
            Fingerprint::Object => Seen::Object,
            Fingerprint::Asset(asset) => Seen::Asset(asset),
            Fingerprint::Keys(ref keys) => {
                let key = |key: &KeyPrint| match *key {
                    KeyPrint::Number(number) => Some(TableKey::number(number)),
                    KeyPrint::Bool(flag) => Some(TableKey::Bool(flag)),
                    KeyPrint::Text(text) => self.text(text).map(TableKey::Text),
                };
                Seen::Keys(keys.iter().map(key).collect::<Option<_>>()?)
            }
            Fingerprint::Truth(holds) => Seen::Truth(holds),
            Fingerprint::Other => Seen::Other,
        })
    }

    /// A table that keeps alive each object whose address is in a guard. `None` if Lua's memory is used up.
    pub fn keep_witnesses(&self) -> Option<Table> {
        let mut handles = Vec::new();
        for (guard, object) in self.guards.iter().zip(&self.reading.objects) {
            handles.extend(guard.operand);
            match &guard.print {
                Fingerprint::Exactly(_) | Fingerprint::Closure(_) => {
                    handles.extend(object.map(Object::handle))
                }
                Fingerprint::Keys(keys) => {
                    handles.extend(
                        keys.iter().filter_map(|key| {
                            if let KeyPrint::Text(text) = *key { Some(text) } else { None }
                        }),
                    );
                }
                _ => {}
            }
        }
        let reader = &self.reading.reader;
        reader.bridge.keep(&reader.lua, handles.into_iter().filter_map(|handle| self.object(handle)))
    }
}

impl Observer for Recorder<'_> {
    fn read(&mut self, route: &Route) -> Seen {
        let operand = match route {
            Route::Field(_, TableKey::Text(text)) | Route::Text(text) => {
                let text = self.reading.reader.lua.create_string(&**text);
                text.ok().and_then(|text| self.reading.hold(Value::String(text)).object())
            }
            &Route::Known(handle) => self.object(handle),
            _ => None,
        };
        self.input_counts.push((self.reading.inputs.numbers.len(), self.reading.inputs.resources.len()));
        let print = self.reading.read(route, operand);
        let seen = self.describe(&print).unwrap_or(Seen::Other);
        self.guards.push(Guard { route: route.clone(), operand: operand.map(Object::handle), print });
        seen
    }

    fn forget(&mut self, reads: usize) {
        if let Some(&(numbers, resources)) = self.input_counts.get(reads) {
            self.reading.inputs.numbers.truncate(numbers);
            self.reading.inputs.resources.truncate(resources);
        }
        self.input_counts.truncate(reads);
        self.reading.objects.truncate(reads);
        self.guards.truncate(reads);
    }

    fn inputs(&self) -> &Inputs {
        self.reading.inputs
    }

    fn handle(&self, read: usize) -> Option<Handle> {
        self.reading.objects[read].map(Object::handle)
    }

    fn origin(&self, read: usize) -> Option<ClosureSource> {
        let reader = &self.reading.reader;
        let Value::Function(function) = reader.bridge.value(self.reading.objects[read]?)? else {
            return None;
        };
        let code = raw::prototype(&reader.lua, &function)?;
        let source = self.host.source(&code.chunk)?;
        let tree = source.tree()?;
        let definition = tree.functions.get(code.index).filter(|definition| {
            (definition.lines.0..=definition.lines.1).contains(&code.line)
                && (definition.parameters.len(), definition.variadic) == (code.parameters, code.variadic)
        })?;
        let local = |index: usize| {
            let name = raw::upvalue_name(&reader.lua, &function, index)?;
            definition.captures.iter().copied().find(|local| *tree.local_names[local.0 as usize] == name)
        };
        let upvalues = (0..code.upvalues).map(local).collect::<Option<_>>()?;
        Some(ClosureSource { source, definition: code.index, upvalues })
    }

    unsafe fn scan(&self, tables: &[Handle], selector: Selector) -> Option<Scan> {
        let objects = tables.iter().filter_map(|&table| self.object(table));
        let key = if let Selector::Field(key) = selector { self.object(key) } else { None };
        let is_strong = objects.clone().all(|table| !self.reading.is_weak(table));
        is_strong.then(|| heap::scan(objects.filter_map(Object::table), selector, key))
    }

    fn grid(&self, index: usize) -> Layout {
        self.reading.controls.grids.list[index].layout
    }

    fn needs(&self) -> Arc<Needs> {
        self.host.realm.needs()
    }
}
