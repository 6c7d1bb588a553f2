//! Follows routes through the Lua state that a hook can see, without running any of the script's code.

use std::num::NonZeroUsize;

use mlua::{Function, Lua, LuaString, ObjectLike, UserDataRef, Value, ffi};
use rustc_hash::FxHashMap;

use super::builtins::Builtins;
use crate::compile::{Asset, MAX_KEYS, Route, TableKey};
use crate::kernel::{Handle, Inputs, Resource, Root};
use crate::neighbours::Request;
use crate::particles::AttributeType;
use crate::script::api::{
    CameraHandle, EmitterHandle, GridHandle, ImageHandle, MeshHandle, ObjectHandle, SoundHandle, as_handle,
    tree_of,
};
use crate::script::heap::{Bridge, Item, LuauHeap, Object};
use crate::script::host::Host;
use crate::sim::Controls;

const MAX_REMEMBERED_HANDLES: usize = 50_000;

/// All that a program assumes of a value, in a form that is quick to compare.
#[derive(Clone, PartialEq)]
pub(super) enum Fingerprint {
    Nil,
    Plain(AttributeType),
    /// A string, or a function that is not written in Lua.
    Exactly(Handle),
    Table,
    Buffer,
    /// By its prototype.
    Closure(NonZeroUsize),
    /// By its layout.
    Emitter(usize),
    Object,
    Asset(Asset),
    Keys(Vec<KeyPrint>),
    Truth(bool),
    Other,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum KeyPrint {
    Number(f64),
    Bool(bool),
    Text(Handle),
}

/// What a userdata stands for, if that never changes.
#[derive(Clone, Copy)]
enum Identity {
    Emitter(EmitterHandle),
    Object,
}

/// A function that a script gave as an entry.
pub(super) struct HookFunction {
    _function: Function,
    address: usize,
}

impl HookFunction {
    pub fn new(function: &Function) -> HookFunction {
        HookFunction { _function: function.clone(), address: function.to_pointer().expose_provenance() }
    }

    /// # Safety
    /// No Lua code runs while the result is in use.
    pub unsafe fn object(&self) -> Option<Object<'_>> {
        // SAFETY: the caller's promise. This keeps the function alive, and its pointer is its address.
        unsafe { Object::at(self.address) }
    }
}

/// What reading needs of one script.
pub(super) struct Reader {
    pub lua: Lua,
    pub bridge: Bridge,
    pub builtins: Builtins,
    /// For each emitter, the first that has the same attributes and kinds.
    layouts: Vec<usize>,
    /// Userdata seen before. Holding each keeps its address from being used again.
    identities: FxHashMap<Handle, (Value, Identity)>,
}

impl Reader {
    pub fn new(lua: &Lua, builtins: Builtins, layouts: Vec<usize>) -> Reader {
        let bridge = builtins.bridge().clone();
        Reader { lua: lua.clone(), bridge, builtins, layouts, identities: FxHashMap::default() }
    }
}

/// What has been read so far on behalf of one hook. No Lua code runs while it lives, but the collector may,
/// so it holds only objects that something keeps: it never looks into a weak table.
pub(super) struct Reading<'a> {
    pub reader: &'a mut Reader,
    pub controls: &'a Controls,
    hook: &'a HookFunction,
    /// For each read, the object that it found.
    pub objects: Vec<Option<Object<'a>>>,
    pub inputs: &'a mut Inputs,
    /// The objects that were made in order to be read.
    made: Vec<Value>,
}

impl<'a> Reading<'a> {
    /// Empties `inputs`, and fills them as it reads.
    pub fn new(
        reader: &'a mut Reader,
        controls: &'a Controls,
        hook: &'a HookFunction,
        inputs: &'a mut Inputs,
        reads: usize,
    ) -> Self {
        inputs.numbers.clear();
        inputs.resources.clear();
        Reading { reader, controls, hook, objects: Vec::with_capacity(reads), inputs, made: Vec::new() }
    }

    /// # Safety
    /// The object is one that this reading found, or that something keeps while it lives.
    #[inline]
    pub unsafe fn object(&self, handle: Handle) -> Option<Object<'a>> {
        // SAFETY: the caller's promise, and see the type.
        unsafe { Object::at(handle.0.get()) }
    }

    /// Keeps a value for as long as the reading lives.
    pub fn hold(&mut self, value: Value) -> Item<'a> {
        // SAFETY: see the type; and `made` keeps the value.
        let item = unsafe { self.reader.bridge.item(&value) };
        self.made.extend(item.object().map(|_| value));
        item
    }

    #[inline]
    pub fn is_weak(&self, table: Object<'a>) -> bool {
        let metatable = table.table().and_then(|table| table.metatable?.table());
        // SAFETY: the reader keeps that string.
        let mode = || self.reader.builtins.mode().and_then(|mode| unsafe { self.object(mode) });
        metatable.is_some_and(|metatable| mode().is_none_or(|mode| metatable.by_text(mode) != Item::Nil))
    }

    /// `operand` is the string in the route, or its known object.
    #[inline(always)]
    pub fn read(&mut self, route: &Route, operand: Option<Object<'a>>) -> Fingerprint {
        let (item, print) = self.follow(route, operand).unwrap_or((Item::Nil, Fingerprint::Other));
        self.objects.push(item.object());
        print
    }

    #[inline(always)]
    fn follow(&mut self, route: &Route, operand: Option<Object<'a>>) -> Option<(Item<'a>, Fingerprint)> {
        let item = match *route {
            // SAFETY: see the type.
            Route::Hook => Item::Object(unsafe { self.hook.object() }?),
            Route::Upvalue(of, index) => self.objects[of]?.upvalue(index)?,
            Route::Globals(of) => Item::Object(self.objects[of]?.globals()?),
            Route::Field(of, TableKey::Text(_)) => self.objects[of]?.table()?.by_text(operand?),
            Route::Field(of, TableKey::Number(bits)) => {
                self.objects[of]?.table()?.by_number(f64::from_bits(bits))
            }
            Route::Field(of, TableKey::Bool(flag)) => self.objects[of]?.table()?.by_bool(flag),
            Route::Member(of, ref name) => self.member(self.objects[of]?, name)?,
            Route::Metatable(of) => match self.objects[of]?.table() {
                Some(table) => table.metatable.map_or(Item::Nil, Item::Object),
                None => self.hold(Value::Table(self.reader.lua.type_metatable::<LuaString>()?)),
            },
            Route::Length(of) => Item::Number(self.objects[of]?.table()?.length() as f64),
            Route::GridSum(grid) => match &self.controls.grids.list[grid] {
                grid if grid.layout.width == 1 => Item::Number(grid.sum()[0]),
                grid => Item::Vector(grid.sum().map(|part| part as f32)),
            },
            Route::Spectrum(of) => {
                let sound = self.handle::<SoundHandle>(of)?;
                self.hold(Value::Table(sound.spectrum(&self.reader.lua, self.controls.now.time).ok()?))
            }
            Route::Text(_) | Route::Known(_) => Item::Object(operand?),
            Route::Keys(of) => return Some((Item::Nil, Fingerprint::Keys(self.keys(of)?))),
            Route::Same(a, b) => {
                return Some((Item::Nil, Fingerprint::Truth(self.objects[a] == self.objects[b])));
            }
            Route::Root(of) => {
                // SAFETY: `Binding` keeps each root alive before it lends the inputs, and until a later step.
                // Programs run on the thread that would run Lua, which waits for them.
                let root = unsafe { Root::new(&LuauHeap, self.objects[of]?.handle()) };
                self.inputs.resources.push(Resource::Root(root));
                return Some((Item::Nil, Fingerprint::Nil));
            }
            Route::MeshTree(of) => {
                let mesh = self.handle::<MeshHandle>(of)?.0.clone();
                // If this fails, the interpreter tries again, and gives the error a line.
                Host::with_current(|host| tree_of(host, &mesh).ok())?;
                self.inputs.resources.push(Resource::Mesh(mesh));
                return Some((Item::Nil, Fingerprint::Nil));
            }
            Route::Particles(of, part) => {
                let emitter = if let Some(of) = of { Some(self.emitter(self.objects[of]?)?.0) } else { None };
                self.inputs.resources.push(Resource::Request(Request { emitter, part }));
                return Some((Item::Nil, Fingerprint::Nil));
            }
            Route::MeshPart(of, part) => {
                let mesh = self.handle::<MeshHandle>(of)?.0.clone();
                self.inputs.resources.push(Resource::MeshPart(mesh, part));
                return Some((Item::Nil, Fingerprint::Nil));
            }
        };
        Some((item, self.classify(item)?))
    }

    /// What the userdata that a read found holds.
    fn handle<T: 'static>(&self, read: usize) -> Option<UserDataRef<T>> {
        as_handle(&self.reader.bridge.value(self.objects[read]?)?)
    }

    fn emitter(&self, object: Object<'a>) -> Option<EmitterHandle> {
        match self.reader.identities.get(&object.handle()) {
            Some(&(_, Identity::Emitter(emitter))) => Some(emitter),
            _ => EmitterHandle::of(&self.reader.bridge.value(object)?)?.ok(),
        }
    }

    fn member(&mut self, object: Object<'a>, name: &str) -> Option<Item<'a>> {
        let value = match self.emitter(object) {
            Some(emitter) => emitter.get(&self.reader.lua, Some(self.controls), name).ok()?,
            None => match self.reader.bridge.value(object)? {
                // The parameters of a script that is still loading, which note the read.
                Value::Table(parameters) => parameters.get(name).ok()?,
                other => other.as_userdata()?.get(name).ok()?,
            },
        };
        Some(self.hold(value))
    }

    fn keys(&self, of: usize) -> Option<Vec<KeyPrint>> {
        let table = self.objects[of]?.table().filter(|table| table.slots() <= 8 * MAX_KEYS)?;
        let print = |slot| match table.key_in(slot) {
            Item::Number(number) => Some(KeyPrint::Number(number)),
            Item::Bool(flag) => Some(KeyPrint::Bool(flag)),
            key => key.object().filter(|key| key.text().is_some()).map(|key| KeyPrint::Text(key.handle())),
        };
        table.filled().map(print).collect::<Option<Vec<_>>>().filter(|keys| keys.len() <= MAX_KEYS)
    }

    #[inline(always)]
    fn classify(&mut self, item: Item<'a>) -> Option<Fingerprint> {
        let (ty, components) = match item {
            Item::Nil => return Some(Fingerprint::Nil),
            Item::Bool(flag) => (AttributeType::Bool, [u8::from(flag).into(); 4]),
            Item::Number(number) => (AttributeType::Number, [number; 4]),
            Item::Vector([x, y, z]) => (AttributeType::Vector, [x, y, z, 0.0].map(f64::from)),
            Item::Object(object) if let Some(rotation) = object.rotation() => {
                (AttributeType::Rotation, rotation.map(f64::from))
            }
            Item::Object(object) => return self.classify_object(object),
            Item::Other => return None,
        };
        self.inputs.numbers.extend_from_slice(&components[..ty.width()]);
        Some(Fingerprint::Plain(ty))
    }

    #[inline]
    fn classify_object(&mut self, object: Object<'a>) -> Option<Fingerprint> {
        match object.tag() {
            ffi::LUA_TTABLE => (!self.is_weak(object)).then_some(Fingerprint::Table),
            ffi::LUA_TSTRING => Some(Fingerprint::Exactly(object.handle())),
            ffi::LUA_TBUFFER => Some(Fingerprint::Buffer),
            ffi::LUA_TFUNCTION => {
                Some(object.prototype().map_or(Fingerprint::Exactly(object.handle()), Fingerprint::Closure))
            }
            ffi::LUA_TUSERDATA => self.classify_userdata(object),
            _ => None,
        }
    }

    fn classify_userdata(&mut self, object: Object<'a>) -> Option<Fingerprint> {
        let Reader { bridge, identities, layouts, .. } = &mut *self.reader;
        let identity = match identities.get(&object.handle()) {
            Some(known) => known.1,
            None => {
                let value = bridge.value(object)?;
                let identity = match value.as_userdata()? {
                    data if let Ok(image) = data.borrow::<ImageHandle>() => {
                        self.inputs.resources.push(Resource::Image(image.0.image.clone()));
                        return Some(Fingerprint::Asset(Asset::Image));
                    }
                    data if let Ok(mesh) = data.borrow::<MeshHandle>() => {
                        self.inputs.resources.push(Resource::Mesh(mesh.0.clone()));
                        return Some(Fingerprint::Asset(Asset::Mesh));
                    }
                    data if let Ok(grid) = data.borrow::<GridHandle>() => {
                        Host::require_owner(grid.owner, "grid").ok()?;
                        self.inputs.resources.push(self.controls.grids.list.get(grid.index)?.resource());
                        return Some(Fingerprint::Asset(Asset::Grid(grid.index)));
                    }
                    data if data.is::<SoundHandle>() => return Some(Fingerprint::Asset(Asset::Sound)),
                    data if data.is::<ObjectHandle>() || data.is::<CameraHandle>() => Identity::Object,
                    _ => Identity::Emitter(EmitterHandle::of(&value)?.ok()?),
                };
                if identities.len() < MAX_REMEMBERED_HANDLES {
                    identities.insert(object.handle(), (value, identity));
                }
                identity
            }
        };
        let Identity::Emitter(EmitterHandle(index)) = identity else { return Some(Fingerprint::Object) };
        let layout = *layouts.get(index)?;
        self.inputs.numbers.push(index as f64);
        Some(Fingerprint::Emitter(layout))
    }
}
