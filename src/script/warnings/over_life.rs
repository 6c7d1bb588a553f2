//! `over_life` multiplies an attribute's starting value, so it does nothing to one that starts at 0.

use std::sync::Arc;

use mlua::{Lua, Table};

use crate::effect::{Body, EmitterSpec, Entry, Hook};
use crate::error::{Fault, Result};
use crate::particles::{Attribute, AttributeType};
use crate::script::host::Host;
use crate::script::source::LuaFile;

/// For each hook that `over_life` has made, the list of its attributes.
const SCALED_BY: &str = "attributes of over_life";

pub fn install(lua: &Lua, helpers: &Table) -> mlua::Result<()> {
    let scaled_by = lua.create_table()?;
    scaled_by.set_metatable(Some(lua.create_table_from([("__mode", "k")])?))?;
    helpers.set("scaled_by", &scaled_by)?;
    lua.set_named_registry_value(SCALED_BY, scaled_by)
}

pub(super) fn warn_of_zero_starts(
    lua: &Lua,
    host: &Host,
    sources: &[Arc<LuaFile>],
    emitter: &EmitterSpec,
) -> Result<()> {
    let scaled_by: Table = lua.named_registry_value(SCALED_BY)?;
    let may_be_set = |name: &str| {
        sources.iter().any(|source| source.tree().is_none_or(|tree| tree.fields_set.contains(name)))
    };
    for entry in &emitter.entries {
        let Body::Function(id) = entry.body else { continue };
        let hook = host.state().declarations.functions[id.0].clone();
        for name in scaled_by.raw_get::<Option<Vec<String>>>(hook)?.unwrap_or_default() {
            host.warn(|| {
                let attribute = emitter.schema.visible().find(|attribute| attribute.name == name)?;
                let one = if attribute.slot.ty == AttributeType::Number { "1" } else { "vec3(1, 1, 1)" };
                (!may_be_set(&name) && is_declared_zero(emitter, entry, attribute)).then(|| {
                    entry.place.blame(Fault::script(format!(
                        "over_life multiplies the starting {name}, which is 0, so it stays 0; write init = {{ {name} = {one} }}"
                    )))
                })
            });
        }
    }
    Ok(())
}

/// Whether the defaults and the fields of `init` give it 0, in every kind that runs `scaling`.
fn is_declared_zero(emitter: &EmitterSpec, scaling: &Entry, attribute: &Attribute) -> bool {
    let width = attribute.slot.value().count();
    let is_zero = |value: &[f32; 4]| value[..width].iter().all(|&part| part == 0.0);
    let inits = emitter.entries.iter().filter(|entry| {
        entry.hook == Hook::Init
            && (entry.kind.is_none() || scaling.kind.is_none() || entry.kind == scaling.kind)
    });
    // The emitter's pose gives a particle its position.
    let (mut starts_at_zero, mut may_differ) =
        (attribute.name != "position" && is_zero(&attribute.default), false);
    for entry in inits {
        let Body::Fields(fields) = &entry.body else {
            // It may be one of the shapes.
            may_differ |= matches!(attribute.name.as_str(), "position" | "velocity" | "direction");
            continue;
        };
        for field in fields.iter().filter(|field| field.attribute == attribute.id) {
            match is_zero(&field.low) && is_zero(&field.high) {
                zero if entry.kind.is_none() || entry.kind == scaling.kind => starts_at_zero = zero,
                zero => may_differ |= !zero,
            }
        }
    }
    starts_at_zero && !may_differ
}
