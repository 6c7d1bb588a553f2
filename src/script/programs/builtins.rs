//! The names of the functions that are written in C or Rust.

use std::sync::Arc;

use mlua::{Function, Lua, Table, Value};
use rustc_hash::FxHashMap;

use crate::kernel::Handle;
use crate::script::heap::{Bridge, Object};

/// The functions that the sandbox starts with, by address, and what else all readers of one Lua state share.
#[derive(Clone)]
pub struct Builtins(Arc<Known>);

struct Known {
    functions: FxHashMap<usize, (Function, Arc<str>)>,
    bridge: Bridge,
    /// The string `__mode`, and its address.
    mode: (Value, Option<Handle>),
}

impl Builtins {
    pub fn new(lua: &Lua, methods: &[Table; 2], particle: &Table, helpers: &Table) -> mlua::Result<Builtins> {
        let mut found = FxHashMap::default();
        let mut tables = vec![(String::new(), lua.globals()), ("vec3:".to_owned(), methods[0].clone())];
        tables.extend(
            [("quat:", &methods[1]), ("p:", particle), ("host.", helpers)]
                .map(|(name, table)| (name.to_owned(), table.clone())),
        );
        tables.extend([
            ("emitter:".to_owned(), helpers.get("emitter")?),
            ("grid:".to_owned(), helpers.get("grid")?),
            ("image:".to_owned(), helpers.get("image")?),
            ("mesh:".to_owned(), helpers.get("mesh")?),
        ]);
        while let Some((prefix, table)) = tables.pop() {
            for pair in table.pairs::<String, Value>() {
                match pair? {
                    (name, Value::Function(function)) => {
                        found.insert(
                            function.to_pointer() as usize,
                            (function, format!("{prefix}{name}").into()),
                        );
                    }
                    (name, Value::Table(table)) if prefix.is_empty() && name != "_G" => {
                        tables.push((format!("{name}."), table))
                    }
                    _ => {}
                }
            }
        }
        let (bridge, mode) = (Bridge::new(lua)?, Value::String(lua.create_string("__mode")?));
        // SAFETY: only the address is taken from the item, at once.
        let address = unsafe { bridge.item(&mode) }.object().map(Object::handle);
        Ok(Builtins(Arc::new(Known { functions: found, bridge, mode: (mode, address) })))
    }

    pub(super) fn bridge(&self) -> &Bridge {
        &self.0.bridge
    }

    #[inline]
    pub(super) fn mode(&self) -> Option<Handle> {
        self.0.mode.1
    }

    /// Empty for a function that the sandbox does not list.
    pub(super) fn name(&self, function: Handle) -> Arc<str> {
        self.0.functions.get(&function.0.get()).map(|found| found.1.clone()).unwrap_or_default()
    }
}
