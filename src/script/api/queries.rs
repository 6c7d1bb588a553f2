//! The methods by which emitters and particles look at particles.

use mlua::{IntoLuaMulti, Lua, MultiValue, Table, Value};

use super::emitter::this;
use super::{as_number, function, needs_colon, text, vector_value, wrong};
use crate::error::Result;
use crate::kernel::Unary;
use crate::neighbours::{Probe, Total};
use crate::particles::AttributeType;
use crate::script::raw::{self, Neighbour, Search};
use crate::sim::readings;

/// Rounded down, so that no distance is more than the radius that was given.
fn radius(method: &str, value: &Value) -> Result<f32> {
    let radius = as_number(value).or((value.is_nil() && method == "nearest").then_some(f64::INFINITY));
    let radius = radius.ok_or_else(|| wrong(&format!("the radius given to {method}"), "a number", value))?;
    Ok(Unary::SingleBelow.exact(radius) as f32)
}

fn search(lua: &Lua, method: &str, emitter: usize, probe: Probe) -> Result<MultiValue> {
    if method == "near" {
        return Ok(raw::to_lua(lua, Search { emitter, probe: Some(probe) })?.into_lua_multi(lua)?);
    }
    let nearest = raw::look(emitter, |snapshot, find| {
        let points = snapshot.points(find)?.clone();
        let row = points.nearest(&probe)?;
        Ok(Neighbour::in_row(row, snapshot, find)?.map(|other| (other, points.offset(probe.centre, row))))
    })?;
    Ok(match nearest.flatten() {
        Some((other, (offset, distance))) => {
            (raw::to_lua(lua, other)?, vector_value(offset.into()), distance).into_lua_multi(lua)?
        }
        None => Value::Nil.into_lua_multi(lua)?,
    })
}

fn about(lua: &Lua, particle: &Value, method: &str) -> Result<(usize, Probe)> {
    raw::search_about(lua, particle)?.ok_or_else(|| needs_colon("p", method))
}

fn get(lua: &Lua, emitter: usize, id: &Value) -> Result<Value> {
    let id = as_number(id).ok_or_else(|| wrong("the id given to get", "a number", id))?;
    let found = raw::look(emitter, |snapshot, find| {
        let row = snapshot.points(find)?.row_of(if id.fract() == 0.0 { id as u64 } else { 0 })?;
        Neighbour::in_row(row, snapshot, find)
    })?;
    found.flatten().map_or(Ok(Value::Nil), |other| raw::to_lua(lua, other))
}

fn total(total: Total, method: &str, emitter: &Value, name: &Value) -> Result<Value> {
    let (emitter, name) = (this(emitter, method)?, text(&format!("the name given to {method}"), name)?);
    let (ty, first) = emitter.with_spec(|spec| readings::total_field(spec, &name))?;
    let parts = raw::look(emitter.0, |snapshot, find| {
        let count = if snapshot.len > 0 { ty.width() } else { 0 };
        (0..count).map(|at| snapshot.total(total, first.component(at), find)).collect::<Result<Vec<_>>>()
    })?;
    Ok(match (&parts.unwrap_or_default()[..], ty) {
        (&[x, y, z], _) => vector_value([x, y, z].map(|part| part as f32).into()),
        (&[number], _) => Value::Number(number),
        _ if total != Total::Sum => Value::Nil,
        (_, AttributeType::Vector) => vector_value([0.0; 3].into()),
        _ => Value::Number(0.0),
    })
}

/// Adds to the methods of emitters and of `p`.
pub(super) fn install(lua: &Lua, of_emitters: &Table, of_particles: &Table) -> mlua::Result<()> {
    for method in ["near", "nearest"] {
        function(
            lua,
            of_emitters,
            method,
            move |lua, _, (emitter, centre, reach): (Value, Value, Value)| {
                let emitter = this(&emitter, method)?;
                let Value::Vector(centre) = centre else {
                    return Err(wrong(&format!("the position given to {method}"), "a vec3", &centre));
                };
                let centre = [centre.x(), centre.y(), centre.z()];
                search(lua, method, emitter.0, Probe { centre, radius: radius(method, &reach)?, except: 0 })
            },
        )?;
        function(lua, of_particles, method, move |lua, _, (particle, reach): (Value, Value)| {
            let (emitter, probe) = about(lua, &particle, method)?;
            search(lua, method, emitter, Probe { radius: radius(method, &reach)?, ..probe })
        })?;
    }
    function(lua, of_emitters, "get", |lua, _, (emitter, id): (Value, Value)| {
        get(lua, this(&emitter, "get")?.0, &id)
    })?;
    function(lua, of_particles, "get", |lua, _, (particle, id): (Value, Value)| {
        get(lua, about(lua, &particle, "get")?.0, &id)
    })?;
    function(lua, of_emitters, "all", |lua, _, emitter: Value| {
        raw::to_lua(lua, Search { emitter: this(&emitter, "all")?.0, probe: None })
    })?;
    for (method, kind) in Total::NAMED {
        function(lua, of_emitters, method, move |_, _, (emitter, name): (Value, Value)| {
            total(kind, method, &emitter, &name)
        })?;
    }
    Ok(())
}
