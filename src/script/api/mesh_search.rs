//! A mesh's `closest` and `cast`, as the interpreter runs them.

use glam::Vec3;
use mlua::{Lua, MultiValue, Table, Value};

use super::assets::mesh;
use super::{as_number, as_vector, function, vector_value, wrong};
use crate::assets::{Bvh, Cast, Closest, Hit, Mesh};
use crate::error::Result;
use crate::script::host::Host;

/// Builds it at the first call.
pub fn tree_of<'a>(host: &Host, mesh: &'a Mesh) -> Result<&'a Bvh> {
    if let Some(tree) = mesh.tree() {
        return Ok(tree);
    }
    host.assets().uncollected += Bvh::bytes_for(mesh.triangles().len());
    mesh.build_tree(&host.budget, host.deadline())
}

/// NaN is let through, as it is in a compiled hook.
fn point(name: &str, value: &Value) -> Result<Vec3> {
    as_vector(value).ok_or_else(|| wrong(name, "a vec3", value))
}

fn scale(value: &Value) -> Result<Vec3> {
    let all = if value.is_nil() { Some(1.0) } else { as_number(value) };
    let scale = all.map(|all| Vec3::splat(all as f32)).or_else(|| as_vector(value));
    scale.ok_or_else(|| wrong("the scale", "a number or a vec3", value))
}

fn results(hit: Option<Hit>, count: usize) -> MultiValue {
    let Some(Hit { point, normal, distance }) = hit else { return [Value::Nil].into_iter().collect() };
    [vector_value(point), vector_value(normal), Value::Number(distance.into())]
        .into_iter()
        .take(count)
        .collect()
}

pub(super) fn install(lua: &Lua, methods: &Table) -> mlua::Result<()> {
    const THIS: &str = "what comes before the colon";
    function(lua, methods, "closest", |_, host, (this, at, within, by): (Value, Value, Value, Value)| {
        let (this, at) = (mesh(THIS, &this)?, point("the point given to closest", &at)?);
        let limit = if within.is_nil() { Some(f64::INFINITY) } else { as_number(&within) };
        let within = limit.ok_or_else(|| wrong("the distance given to closest", "a number", &within))?;
        let (by, tree) = (scale(&by)?, tree_of(host, &this)?);
        Ok(results(tree.search(Closest::new(tree, at, within as f32, by)), 3))
    })?;
    function(lua, methods, "cast", |_, host, (this, from, to, by): (Value, Value, Value, Value)| {
        let this = mesh(THIS, &this)?;
        let (from, to) = (point("the start of a cast", &from)?, point("the end of a cast", &to)?);
        let (by, tree) = (scale(&by)?, tree_of(host, &this)?);
        Ok(results(tree.search(Cast::new(tree, from, to, by)), 2))
    })
}
