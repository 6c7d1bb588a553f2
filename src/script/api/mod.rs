//! The functions and handles that scripts call outside the per-particle path.

mod assets;
mod binding;
mod camera;
mod curves;
mod data;
mod emitter;
mod events;
mod frozen;
mod functions;
mod grids;
mod images;
mod keeping;
mod look;
mod mesh_search;
mod objects;
mod parameter;
mod parameters;
mod pixel;
mod queries;
mod record;
mod scene;
mod sending;
mod sounds;
mod strands;

use mlua::{Lua, Table, Value};

pub(super) use self::assets::{MeshHandle, handle as mesh_handle};
pub(super) use self::binding::{function, needs_colon, phase, require_loading, strict, strict_metatable};
pub(super) use self::camera::CameraHandle;
pub(super) use self::emitter::{EmitterData, EmitterHandle, ignored_scale, ignores_scale};
pub(crate) use self::events::button_names;
pub(super) use self::events::{Dispatcher, set_button, set_mouse};
pub(super) use self::frozen::reveal;
pub(super) use self::functions::{refuse_maker, register};
pub(super) use self::grids::GridHandle;
pub(super) use self::images::ImageHandle;
pub(super) use self::keeping::{copy_kept, inherit_kept};
pub(super) use self::look::{LOOK_FIELDS, read_look};
pub(super) use self::mesh_search::tree_of;
pub(super) use self::objects::ObjectHandle;
pub(super) use self::parameters::{finish_parameters, given_parameters, set_parameter};
pub(super) use self::record::Record;
pub(crate) use self::sending::require_event_name;
pub(super) use self::sending::{MAX_VALUES, event_values, parameter_value};
pub(super) use self::sounds::SoundHandle;
pub(super) use self::strands::CURVE;
use super::raw::with_running;
pub(super) use super::read::*;
use crate::error::{Fault, unknown_name};

/// Adds the globals `fx` and `mesh`, and what the prelude needs of them to `helpers`.
pub(super) fn install(lua: &Lua, helpers: &Table, particle_methods: &Table) -> mlua::Result<()> {
    let fx = lua.create_table()?;
    let metatable = lua.create_table_from([("__metatable", "fx")])?;
    function(lua, &metatable, "__index", |_, _, (fx, key): (Table, Value)| match key_name(&key).as_str() {
        "time" => Ok(with_running(|running| running.time)),
        "dt" => Err(Fault::script("unknown fx field 'dt'; it is passed in, as in process = function(p, dt)")),
        name => Err(Fault::script(unknown_name(
            "fx field",
            name,
            names_in(&fx).into_iter().chain(["time".to_owned()]),
        ))),
    })?;
    helpers.set("index_fx", metatable.get::<Value>("__index")?)?;
    fx.set_metatable(Some(metatable))?;
    function(lua, &fx, "data", data::load)?;
    function(lua, &fx, "scene", scene::declare)?;
    function(lua, &fx, "object", objects::declare)?;
    function(lua, &fx, "path", assets::path_beside_caller)?;
    function(lua, &fx, "send", sending::send)?;
    function(lua, &fx, "keep", keeping::keep)?;
    curves::install(lua, helpers)?;
    sounds::install(lua, &fx, helpers)?;
    parameters::install(lua, &fx, helpers)?;
    camera::install(lua, &fx)?;
    events::install(lua, &fx, helpers)?;
    images::install(lua, &fx, helpers)?;
    emitter::install(lua, helpers)?;
    grids::install(lua, &fx, helpers)?;
    queries::install(lua, &helpers.get("emitter")?, particle_methods)?;
    assets::install(lua, helpers)?;
    mesh_search::install(lua, &helpers.get("mesh")?)?;
    lua.globals().set("fx", fx)
}
