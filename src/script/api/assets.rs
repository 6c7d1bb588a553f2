//! `mesh`, `fx.path`, and the images of sprites.

use std::any::{Any, TypeId};
use std::f64::consts::TAU;
use std::path::Path;
use std::sync::Arc;

use glam::{Vec2, Vec3};
use mlua::{Lua, MetaMethod, Table, UserData, UserDataFields, UserDataMethods, Value};

use super::{
    Record, as_handle, as_number, as_point, color, count, flag, function, key_name, number_where, table,
    text, vector, vector_value, wrong,
};
use crate::assets::{Files, Image, Mesh, ModelOptions, Primitive};
use crate::error::{Fault, Result, unknown_name};
use crate::limits::MIB;
use crate::script::host::Host;
use crate::script::raw::with_running;
use crate::script::state::PRIMITIVES;

const METHODS: &str = "mesh methods";
/// Lua cannot see how large a mesh is, so it is told to collect after this many bytes of them.
const COLLECT_EVERY: usize = 64 * MIB;

#[derive(Clone)]
pub struct MeshHandle(pub Arc<Mesh>);

impl UserData for MeshHandle {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        fields.add_meta_field(MetaMethod::Type, "mesh");
    }

    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_meta_method(MetaMethod::Index, |lua, this, key: Value| match key_name(&key).as_str() {
            "vertex_count" => Ok(Value::Number(this.0.vertices().len() as f64)),
            "triangle_count" => Ok(Value::Number(this.0.triangles().len() as f64)),
            name @ ("vertex" | "normal" | "triangle" | "sample" | "sample_color" | "closest" | "cast") => {
                lua.named_registry_value::<Table>(METHODS)?.raw_get(name)
            }
            name => {
                let known = [
                    "vertex_count",
                    "triangle_count",
                    "vertex",
                    "normal",
                    "triangle",
                    "sample",
                    "sample_color",
                    "closest",
                    "cast",
                ];
                Err(Fault::script(unknown_name("mesh field or method", name, known)).into())
            }
        });
        methods.add_meta_function(MetaMethod::Eq, |_, (a, b): (Value, Value)| {
            Ok(mesh("", &a).is_ok_and(|a| mesh("", &b).is_ok_and(|b| Arc::ptr_eq(&a, &b))))
        });
    }
}

pub fn mesh(name: &str, value: &Value) -> Result<Arc<Mesh>> {
    as_handle::<MeshHandle>(value)
        .map(|handle| handle.0.clone())
        .ok_or_else(|| wrong(name, "a mesh, such as mesh.cube() or mesh.load(path)", value))
}

/// What `decode` makes of a file that is read in the way that `flags` stands for. One load has one copy of it.
pub(super) fn decoded<T: Any + Send + Sync>(
    host: &Host,
    (name, flags): (&str, u8),
    decode: impl FnOnce(&Files, &Path) -> Result<T>,
    bytes: fn(&T) -> usize,
) -> Result<Arc<T>> {
    let key = ((host.files.resolve(name), flags), TypeId::of::<T>());
    if let Some(known) = host.assets().decoded.get(&key).and_then(|known| known.clone().downcast().ok()) {
        return Ok(known);
    }
    let (file @ (path, _), _) = &key;
    let (asset, is_reused) = host.files.decode(file, |files| decode(files, path))?;
    let assets = &mut host.assets();
    assets.reused.extend(is_reused.then(|| host.budget.lease(bytes(&asset), name)).transpose()?);
    assets.decoded.insert(key, asset.clone());
    Ok(asset)
}

pub fn image(host: &Host, path: &str) -> Result<Arc<Image>> {
    decoded(host, (path, 0), |files, path| Image::load(files, path, &host.budget), Image::bytes)
}

/// `fx.path`.
pub(super) fn path_beside_caller(lua: &Lua, host: &Host, name: Value) -> Result<String> {
    let name = text("the name given to fx.path", &name)?;
    let Some(caller) = host.source_named(&host.caller(lua).file) else { return Ok(name) };
    Ok(host.files.beside(&caller.path, &name).display().to_string())
}

pub(super) fn primitive(host: &Host, primitive: Primitive) -> Result<Arc<Mesh>> {
    match &mut host.assets().primitives[primitive as usize] {
        Some(mesh) => Ok(mesh.clone()),
        absent => Ok(absent.insert(Arc::new(Mesh::primitive(primitive, &host.budget)?)).clone()),
    }
}

/// Call it on making a mesh or an image of this size.
pub(super) fn collect_if_due(lua: &Lua, host: &Host, bytes: usize) -> Result<()> {
    host.deadline().check()?;
    let due = {
        let uncollected = &mut host.assets().uncollected;
        *uncollected += bytes;
        *uncollected > COLLECT_EVERY.min(host.options.limits.data_mib.saturating_mul(MIB) / 4)
    };
    if due {
        host.assets().uncollected = 0;
        lua.gc_collect()?;
    }
    Ok(())
}

pub fn handle(lua: &Lua, host: &Host, mesh: Mesh) -> Result<MeshHandle> {
    collect_if_due(lua, host, mesh.bytes())?;
    Ok(MeshHandle(Arc::new(mesh)))
}

pub(super) fn draws<const COUNT: usize>() -> [f32; COUNT] {
    with_running(|running| running.with_stream(|stream| std::array::from_fn(|_| stream.draw())))
        .unwrap_or([0.0; COUNT])
}

fn load(lua: &Lua, host: &Host, (path, options): (Value, Value)) -> Result<MeshHandle> {
    let record = Record::options(lua, host, "mesh.load", options, &["center", "materials"])?;
    let wanted = ModelOptions {
        center: record.get("center", flag)?.unwrap_or(false),
        materials: record.get("materials", flag)?.unwrap_or(false),
    };
    let path = text("the path", &path)?;
    let decode = |files: &Files, path: &Path| Mesh::load(files, path, wanted, &host.budget, host.deadline());
    let mesh = decoded(host, (&path, wanted.into()), decode, Mesh::bytes)?;
    for doubt in mesh.paint().into_iter().flat_map(|paint| &paint.doubts) {
        host.warn(|| Some(record.place.blame(Fault::script(format!("in the model {path}, {doubt}")))));
    }
    Ok(MeshHandle(mesh))
}

fn new(lua: &Lua, host: &Host, fields: Value) -> Result<MeshHandle> {
    let record = Record::new(
        host,
        host.caller(lua),
        "mesh.new",
        &fields,
        &["vertices", "triangles", "uvs", "colors"],
    )?;
    let vertices: Vec<Vec3> = record.require("vertices", |name, list| {
        table(name, list)?.sequence_values().map(|vertex| vector("a vertex", &vertex?)).collect()
    })?;
    let triangle = |triangle: Value| {
        let corners = triangle.as_table().filter(|corners| corners.raw_len() == 3);
        let corner = |at| {
            as_number(&corners?.raw_get(at).ok()?)
                .filter(|index| *index >= 1.0 && index.fract() == 0.0)
                .map(|index| (index - 1.0) as u32)
        };
        let corners = corner(1).zip(corner(2)).zip(corner(3)).map(|((a, b), c)| [a, b, c]);
        corners.ok_or_else(|| {
            Fault::script("each triangle must be three whole indices from 1, such as { 1, 2, 3 }")
        })
    };
    let triangles = record.require("triangles", |name, list| {
        table(name, list)?.sequence_values().map(|item| triangle(item?)).collect()
    })?;
    let uvs = record.get("uvs", |name, list| for_each_vertex(name, list, vertices.len(), uv))?;
    let colors = record.get("colors", |name, list| {
        for_each_vertex(name, list, vertices.len(), |item| color("each of colors", item))
    })?;
    let mut mesh = Mesh::new(vertices, triangles, &host.budget)?;
    if uvs.is_some() || colors.is_some() {
        mesh.paint_vertices(colors.as_deref(), uvs.as_deref(), &host.budget)?;
    }
    handle(lua, host, mesh)
}

fn uv(value: &Value) -> Result<Vec2> {
    as_point(value)
        .map(Vec3::truncate)
        .ok_or_else(|| wrong("each of uvs", "a vec3, or a pair such as { 0, 1 }", value))
}

fn for_each_vertex<T>(
    name: &str,
    list: &Value,
    vertices: usize,
    read: impl Fn(&Value) -> Result<T>,
) -> Result<Vec<T>> {
    let items: Vec<T> =
        table(name, list)?.sequence_values().map(|item| read(&item?)).collect::<Result<_>>()?;
    match items.len() == vertices {
        true => Ok(items),
        false => Err(Fault::script(format!(
            "{name} needs one item for each of the {vertices} vertices, not {}",
            items.len()
        ))),
    }
}

fn ring(lua: &Lua, host: &Host, fields: Value) -> Result<MeshHandle> {
    let record = Record::options(lua, host, "mesh.ring", fields, &["inner", "arc"])?;
    let inner = record.get("inner", |name, value| {
        number_where(name, value, "a share of the radius, from 0 up to 1", |share| {
            (0.0..1.0).contains(&share)
        })
    })?;
    let arc = record.get("arc", |name, value| {
        number_where(name, value, "an angle in radians, above 0 and at most 2 pi", |arc| {
            arc > 0.0 && arc < TAU + 1e-3
        })
    })?;
    handle(
        lua,
        host,
        Mesh::ring(inner.unwrap_or(0.5) as f32, arc.map_or(TAU, |arc| arc.min(TAU)), &host.budget)?,
    )
}

fn item<T: Copy>(items: &[T], what: &str, index: &Value) -> Result<T> {
    let found = as_number(index)
        .filter(|index| *index >= 1.0 && index.fract() == 0.0)
        .and_then(|index| items.get(index as usize - 1));
    found.copied().ok_or_else(|| {
        wrong(&format!("a {what}'s index"), &format!("a whole number from 1 to {}", items.len()), index)
    })
}

pub(super) fn install(lua: &Lua, helpers: &Table) -> mlua::Result<()> {
    let meshes = lua.create_table()?;
    for (name, shape) in PRIMITIVES {
        function(lua, &meshes, name, move |_, host, size: Value| match size {
            Value::Nil => primitive(host, shape).map(MeshHandle),
            _ => Err(Fault::script(format!(
                "mesh.{name} takes no arguments: it is one unit across, and drawn at size * scale"
            ))),
        })?;
    }
    function(lua, &meshes, "polygon", |lua, host, sides: Value| {
        handle(lua, host, Mesh::polygon(count("sides", &sides)? as usize, &host.budget)?)
    })?;
    function(lua, &meshes, "ring", ring)?;
    function(lua, &meshes, "load", load)?;
    function(lua, &meshes, "new", new)?;
    lua.globals().set("mesh", meshes)?;

    let methods = lua.create_table()?;
    let this = |value: &Value| mesh("what comes before the colon", value);
    function(lua, &methods, "vertex", move |_, _, (mesh, at): (Value, Value)| {
        item(this(&mesh)?.vertices(), "vertex", &at).map(vector_value)
    })?;
    function(lua, &methods, "normal", move |_, _, (mesh, at): (Value, Value)| {
        item(this(&mesh)?.normals(), "vertex", &at).map(vector_value)
    })?;
    function(lua, &methods, "triangle", move |_, _, (mesh, at): (Value, Value)| {
        item(this(&mesh)?.triangles(), "triangle", &at).map(|[a, b, c]| (a + 1, b + 1, c + 1))
    })?;
    function(lua, &methods, "sample", move |_, _, mesh: Value| {
        let (point, normal) = this(&mesh)?.sample(draws());
        Ok((vector_value(point), vector_value(normal)))
    })?;
    function(lua, &methods, "sample_color", move |_, _, mesh: Value| {
        let (mesh, draws) = (this(&mesh)?, draws());
        let (point, normal) = mesh.sample(draws);
        Ok((vector_value(point), vector_value(normal), vector_value(mesh.sample_color(draws))))
    })?;
    function(lua, helpers, "expect_colors", move |lua, host, mesh: Value| {
        let advice =
            "this mesh has no colours, so its particles are white; use mesh.load(path, { materials = true })";
        let is_bare = this(&mesh)?.paint().is_none();
        host.warn(|| is_bare.then(|| host.caller(lua).blame(Fault::script(advice))));
        Ok(())
    })?;
    helpers.set("mesh", &methods)?;
    lua.set_named_registry_value(METHODS, methods)
}
