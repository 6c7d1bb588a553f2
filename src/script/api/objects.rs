//! `fx.object`: single meshes in the scene.

use std::sync::Arc;

use glam::Vec3;
use mlua::{IntoLua, Lua, MetaMethod, UserData, UserDataFields, UserDataMethods, Value};

use super::assets::{mesh, primitive};
use super::look::read_look;
use super::{
    MeshHandle, POSE_FIELDS, Record, check_limit, color, finite, flag, get_pose, key_name, set_pose, text,
    vector_value,
};
use crate::assets::Primitive;
use crate::effect::{Object, Pose};
use crate::error::{Fault, Result, unknown_name};
use crate::script::host::Host;

const FIELDS: [&str; 9] =
    ["name", "mesh", "position", "rotation", "scale", "color", "alpha", "visible", "wireframe"];
/// These are given only when it is made.
const LOOK_FIELDS: [&str; 7] = ["texture", "filter", "pixel", "lit", "blend", "order", "soft"];
const MAX_OBJECTS: usize = 10_000;

const OBJECT_BYTES: usize = 1 << 10;

pub struct ObjectHandle {
    index: usize,
    owner: u64,
}

impl ObjectHandle {
    fn with<R>(&self, work: impl FnOnce(&mut Object) -> Result<R>) -> mlua::Result<R> {
        Host::require_owner(self.owner, "object")?;
        Ok(Host::with_current(|host| work(&mut host.state().objects[self.index]))?)
    }
}

fn unknown(name: &str) -> Fault {
    Fault::script(match LOOK_FIELDS.contains(&name) {
        true => format!("an object's {name} can only be given to fx.object"),
        false => unknown_name("object field", name, FIELDS),
    })
}

fn get(lua: &Lua, object: &Object, name: &str) -> Result<Value> {
    Ok(match name {
        "name" => object.name.as_str().into_lua(lua)?,
        "mesh" => MeshHandle(object.mesh.clone()).into_lua(lua)?,
        "color" => vector_value(object.color),
        "alpha" => Value::Number(object.alpha.into()),
        "visible" => Value::Boolean(object.visible),
        "wireframe" => Value::Boolean(object.wireframe),
        _ if POSE_FIELDS.contains(&name) => get_pose(lua, &object.pose, name)?,
        _ => return Err(unknown(name)),
    })
}

fn set(lua: &Lua, object: &mut Object, name: &str, value: &Value) -> Result<()> {
    match name {
        "name" => return Err(Fault::script("an object's name is read-only")),
        "mesh" => object.mesh = mesh(name, value)?,
        "color" => object.color = color(name, value)?,
        "alpha" => object.alpha = finite(name, value)? as f32,
        "visible" => object.visible = flag(name, value)?,
        "wireframe" => object.wireframe = flag(name, value)?,
        _ if POSE_FIELDS.contains(&name) => set_pose(lua, &mut object.pose, name, value)?,
        _ => return Err(unknown(name)),
    }
    Ok(())
}

impl UserData for ObjectHandle {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        fields.add_meta_field(MetaMethod::Type, "object");
    }

    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_meta_method(MetaMethod::Index, |lua, this, key: Value| {
            this.with(|object| get(lua, object, &key_name(&key)))
        });
        methods.add_meta_method(MetaMethod::NewIndex, |lua, this, (key, value): (Value, Value)| {
            this.with(|object| set(lua, object, &key_name(&key), &value))
        });
    }
}

pub(super) fn declare(lua: &Lua, host: &Host, fields: Value) -> Result<ObjectHandle> {
    let record =
        Record::new(host, host.caller(lua), "fx.object", &fields, &[&FIELDS[..], &LOOK_FIELDS].concat())?;
    let (mut look, cube) = (read_look(lua, &record)?, primitive(host, Primitive::Cube)?);
    look.mesh.get_or_insert(Some(cube.clone()));
    let index = host.state().objects.len();
    let mut object = Object {
        name: record.get("name", text)?.unwrap_or_else(|| format!("object{}", index + 1)),
        mesh: cube,
        pose: Pose::default(),
        previous: Pose::default(),
        color: Vec3::ONE,
        alpha: 1.0,
        visible: true,
        wireframe: false,
        look: Arc::new(look.over(&look)),
    };
    for name in &FIELDS[1..] {
        record.get(name, |name, value| set(lua, &mut object, name, value))?;
    }
    object.previous = object.pose;
    let objects = &mut host.state().objects;
    if objects.iter().any(|other| other.name == object.name) {
        return Err(Fault::script(format!("there is already an object named '{}'", object.name)));
    }
    check_limit("objects", index + 1, MAX_OBJECTS)?;
    host.claim(OBJECT_BYTES)?;
    objects.push(object);
    Ok(ObjectHandle { index, owner: host.id })
}
