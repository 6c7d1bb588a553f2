//! `fx.camera`.

use std::f64::consts::PI;

use glam::Vec3;
use mlua::{Lua, MetaMethod, Table, UserData, UserDataFields, UserDataMethods, Value};

use super::{function, key_name, number_where, positive, unless_false, vector, vector_value, wrong};
use crate::effect::Camera;
use crate::error::{Fault, Result, unknown_name};
use crate::script::host::Host;

pub(super) const FIELDS: [&str; 5] = ["position", "target", "up", "fov", "height"];
const METHODS: &str = "camera methods";

/// Compiled hooks read it as they do any object, and so its type has that name.
pub struct CameraHandle;

fn unknown(name: &str) -> Fault {
    Fault::script(unknown_name("camera field or method", name, FIELDS.into_iter().chain(["cut"])))
}

pub(super) fn set(camera: &mut Camera, name: &str, value: &Value) -> Result<()> {
    match name {
        "position" => camera.position = vector(name, value)?,
        "target" => camera.target = vector(name, value)?,
        "up" if vector(name, value)? == Vec3::ZERO => return Err(wrong(name, "a direction", value)),
        "up" => camera.up = vector(name, value)?,
        "fov" => {
            let wanted = "an angle in radians between 0 and pi, such as math.rad(45)";
            camera.fov = number_where(name, value, wanted, |fov| fov > 0.0 && fov < PI)? as f32;
        }
        "height" if value.is_nil() => camera.height = None,
        "height" => camera.height = unless_false(positive)(name, value)?.map(|height| height as f32),
        _ => return Err(unknown(name)),
    }
    Ok(())
}

impl UserData for CameraHandle {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        fields.add_meta_field(MetaMethod::Type, "object");
    }

    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_meta_method(MetaMethod::Index, |lua, _, key: Value| {
            let camera = Host::with_current(|host| host.state().scene.camera);
            match key_name(&key).as_str() {
                "position" => Ok(vector_value(camera.position)),
                "target" => Ok(vector_value(camera.target)),
                "up" => Ok(vector_value(camera.up)),
                "fov" => Ok(Value::Number(camera.fov.into())),
                "height" => Ok(camera.height.map_or(Value::Nil, |height| Value::Number(height.into()))),
                "cut" => lua.named_registry_value::<Table>(METHODS)?.raw_get("cut"),
                name => Err(unknown(name).into()),
            }
        });
        methods.add_meta_method(MetaMethod::NewIndex, |_, _, (key, value): (Value, Value)| {
            Ok(Host::with_current(|host| set(&mut host.state().scene.camera, &key_name(&key), &value))?)
        });
    }
}

pub(super) fn install(lua: &Lua, fx: &Table) -> mlua::Result<()> {
    let methods = lua.create_table()?;
    function(lua, &methods, "cut", |_, host, ()| {
        host.state().earlier_camera = None;
        Ok(())
    })?;
    lua.set_named_registry_value(METHODS, methods)?;
    fx.raw_set("camera", CameraHandle)
}
