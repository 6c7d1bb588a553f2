//! `mesh.cube_sphere`, whose `radius` may be a function.

use glam::Vec3;
use mlua::{Lua, Value};

use super::api::{count, finite, function, mesh_handle, vector_value};
use super::host::Host;
use super::programs::{Builtins, compiled_radii};
use crate::assets::Mesh;
use crate::error::Result;

/// Fewer directions are interpreted sooner than a function is compiled.
const WORTH_COMPILING: usize = 1000;

pub(super) fn install(lua: &Lua, builtins: Builtins) -> mlua::Result<()> {
    function(
        lua,
        &lua.globals().get("mesh")?,
        "cube_sphere",
        move |lua, host, (resolution, radius): (Value, Value)| {
            let radii = |directions: &[Vec3]| radii(lua, host, &builtins, &radius, directions);
            let mesh = Mesh::cube_sphere(count("resolution", &resolution)? as usize, radii, &host.budget)?;
            mesh_handle(lua, host, mesh)
        },
    )
}

fn radii(
    lua: &Lua,
    host: &Host,
    builtins: &Builtins,
    radius: &Value,
    directions: &[Vec3],
) -> Result<Vec<f32>> {
    let function = match radius {
        Value::Nil => return Ok(vec![1.0; directions.len()]),
        Value::Function(function) => function,
        radius => return Ok(vec![finite("radius", radius)? as f32; directions.len()]),
    };
    if directions.len() >= WORTH_COMPILING
        && !host.options.interpret
        && let Some(radii) = compiled_radii(lua, host, builtins.clone(), function, directions)
    {
        return Ok(radii);
    }
    let interpret = |&direction: &Vec3| {
        let radius = host.call_back(function, vector_value(direction))?;
        Ok(finite("the radius that the function returns", &radius)? as f32)
    };
    directions.iter().map(interpret).collect()
}
