//! `fx.grid`, and the handle that it returns.

use glam::Vec3;
use mlua::{IntoLua, Lua, MetaMethod, Table, UserData, UserDataFields, UserDataMethods, Value};

use super::binding::{forbid_in_pass, function, needs_colon, require_loading};
use super::record::Record;
use crate::error::{Fault, Result, unknown_name};
use crate::script::host::Host;
use crate::script::raw::require_running;
use crate::script::read::{
    amount, as_handle, as_number, as_vector, check_limit, flag, key_name, list, number_where, text, vector,
    vector_value, wrong,
};
use crate::sim::grids::{Adder, Grid, Grids, Layout};

const FIELDS: [&str; 8] = ["name", "cells", "size", "position", "value", "wrap", "decay", "diffusion"];
const MEMBERS: [&str; 8] = ["name", "size", "position", "add", "at", "gradient", "sum", "clear"];
const METHODS: &str = "grid methods";

const MAX_GRIDS: usize = 256;
const MAX_SIDE: usize = 1 << 16;
const MAX_CELLS: usize = 1 << 24;
/// This bounds the time of a step's diffusion, which cannot be stopped half way.
const MAX_NUMBERS_IN_ALL: usize = 1 << 26;
/// Below it, the cells in a unit could pass an f32's range.
const LEAST_SIZE: f32 = 1e-9;

pub struct GridHandle {
    pub index: usize,
    pub owner: u64,
    name: String,
    layout: Layout,
}

impl UserData for GridHandle {
    fn add_fields<F: UserDataFields<Self>>(fields: &mut F) {
        fields.add_meta_field(MetaMethod::Type, "grid");
    }

    fn add_methods<M: UserDataMethods<Self>>(methods: &mut M) {
        methods.add_meta_method(MetaMethod::Index, |lua, this, key: Value| match key_name(&key).as_str() {
            "name" => this.name.as_str().into_lua(lua),
            "size" => Ok(vector_value(this.layout.size)),
            "position" => Ok(vector_value(this.layout.centre)),
            name if MEMBERS.contains(&name) => lua.named_registry_value::<Table>(METHODS)?.raw_get(name),
            name => Err(Fault::script(unknown_name("grid field or method", name, MEMBERS)).into()),
        });
        methods.add_meta_method(MetaMethod::NewIndex, |_, _, key: Value| -> mlua::Result<()> {
            let name = key_name(&key);
            Err(Fault::script(format!("a grid's fields are read-only; give '{name}' to fx.grid instead"))
                .into())
        });
    }
}

fn counts(name: &str, value: &Value) -> Result<Vec<usize>> {
    let wanted = "a list of two or three counts, such as { 512, 288 }";
    let items = if value.is_table() { list(name, value)? } else { return Err(wrong(name, wanted, value)) };
    if !matches!(items.len(), 2 | 3) {
        return Err(Fault::script(format!("{name} must be {wanted}, but it has {}", items.len())));
    }
    let count = |item| {
        let count = number_where("a count of cells", item, "a finite number, 1 or more", |count| {
            count.is_finite() && count >= 1.0
        })? as usize;
        check_limit("cells along a side of a grid", count, MAX_SIDE).map(|()| count)
    };
    let counts = items.iter().map(count).collect::<Result<Vec<_>>>()?;
    check_limit("cells in a grid", counts.iter().product(), MAX_CELLS).map(|()| counts)
}

/// That of a grid of numbers.
fn layout(record: &Record<'_>) -> Result<Layout> {
    let counts = record.get("cells", counts)?.unwrap_or_else(|| vec![512, 288]);
    let size = record.get("size", vector)?.unwrap_or(Vec3::new(16.0, 9.0, 0.0));
    if size.z < 0.0 || size.to_array()[..counts.len()].iter().any(|&side| side < LEAST_SIZE) {
        let wanted = if counts.len() == 3 {
            "x, y and z, since there are three counts"
        } else {
            "x and y, and 0 or more along z"
        };
        return Err(
            record.blame("size", wrong("size", &format!("above 0 along {wanted}"), &vector_value(size)))
        );
    }
    Ok(Layout {
        counts: [0, 1, 2].map(|axis| counts.get(axis).copied().unwrap_or(1)),
        axes: counts.len(),
        width: 1,
        size,
        centre: record.get("position", vector)?.unwrap_or_default(),
        wraps: record.get("wrap", flag)?.unwrap_or(false),
    })
}

/// A value's parts, if it suits a grid of that width.
fn parts(value: &Value, width: usize) -> Option<[f32; 3]> {
    if width == 1 {
        as_number(value).map(|number| [number as f32; 3])
    } else {
        as_vector(value).map(Into::into)
    }
}

fn lua_value(parts: [f64; 3], width: usize) -> Value {
    if width == 1 { Value::Number(parts[0]) } else { vector_value(parts.map(|part| part as f32).into()) }
}

/// Makes the grid, with its starting values. The first cell's decides between numbers and vectors.
fn filled(
    host: &Host,
    mut layout: Layout,
    start: &Value,
    make: impl FnOnce(Layout) -> Result<Grid>,
) -> Result<Grid> {
    let placed = layout;
    let start_of = |cell| match start {
        Value::Function(start) => host.call_back(start, vector_value(placed.centre_of(cell))),
        _ => Ok(start.clone()),
    };
    let first = start_of(0)?;
    layout.width = if first.is_vector() { 3 } else { 1 };
    let checked = |value: &Value, cell: usize| {
        parts(value, layout.width).filter(|parts| Vec3::from(*parts).is_finite()).ok_or_else(|| {
            if !start.is_function() {
                return wrong("value", "a finite number or vec3, or a function of a cell's centre", value);
            }
            let wanted = match (cell, layout.width) {
                (0, _) => "a finite number or vec3",
                (_, 1) => "a finite number, as for the first cell",
                _ => "a finite vec3, as for the first cell",
            };
            let Vec3 { x, y, z } = layout.centre_of(cell);
            wrong(&format!("what value returns for vec3({x}, {y}, {z})"), wanted, value)
        })
    };
    let first = checked(&first, 0)?;
    let mut grid = make(layout)?;
    if start.is_function() || first != [0.0; 3] {
        for cell in 0..layout.cells() {
            if cell % 4096 == 0 {
                host.deadline().check()?;
            }
            grid.add_to_cell(
                cell,
                if cell > 0 && start.is_function() { checked(&start_of(cell)?, cell)? } else { first },
            );
        }
    }
    Ok(grid)
}

fn check_room(grids: &Grids, name: &str, layout: &Layout) -> Result<()> {
    if grids.list.iter().any(|other| other.name == name) {
        return Err(Fault::script(format!("there is already a grid named '{name}'")));
    }
    check_limit("grids", grids.list.len() + 1, MAX_GRIDS)?;
    let layouts = grids.list.iter().map(|grid| &grid.layout).chain([layout]);
    let numbers = layouts.map(|layout| layout.cells() * layout.width).sum();
    check_limit("numbers in all grids", numbers, MAX_NUMBERS_IN_ALL)
}

fn declare(lua: &Lua, host: &Host, fields: Value) -> Result<GridHandle> {
    require_loading("fx.grid")?;
    let record = Record::new(host, host.caller(lua), "fx.grid", &fields, &FIELDS)?;
    let name =
        record.get("name", text)?.unwrap_or_else(|| format!("grid{}", host.state().grids.list.len() + 1));
    let decay = record
        .get("decay", |name, value| number_where(name, value, "a number, 0 or more", |rate| rate >= 0.0))?;
    let diffusion = record.get("diffusion", amount)?;
    let start = record.get("value", |_, value| Ok(value.clone()))?.unwrap_or(Value::Number(0.0));
    let make = |layout| {
        let room = check_room(&host.state().grids, &name, &layout);
        room.and_then(|()| {
            Grid::new(name.clone(), layout, decay.unwrap_or(0.0), diffusion.unwrap_or(0.0), &host.budget)
        })
        .map_err(|fault| record.place.blame(fault))
    };
    let grid = filled(host, layout(&record)?, &start, make).map_err(|fault| record.blame("value", fault))?;
    // The function `value` may have declared others.
    let (grids, layout) = (&mut host.state().grids, grid.layout);
    check_room(grids, &name, &layout)?;
    grids.list.push(grid);
    Ok(GridHandle { index: grids.list.len() - 1, owner: host.id, name, layout })
}

/// Lends the grids, and says who would be adding to them: nobody while the script loads.
fn with_grids<R>(host: &Host, work: impl FnOnce(&mut Grids, Option<Adder>) -> R) -> Result<R> {
    require_running(|running| {
        let hook = running.cursor().and_then(|cursor| cursor.adder());
        match running.controls() {
            Some(controls) => {
                let outside = if controls.is_handling_input { Adder::Input } else { Adder::Script };
                work(&mut controls.grids, Some(hook.unwrap_or(outside)))
            }
            None => work(&mut host.state().grids, None),
        }
    })
}

/// The grid's index and width.
fn this(value: &Value, method: &str) -> Result<(usize, usize)> {
    let handle = as_handle::<GridHandle>(value).ok_or_else(|| needs_colon("grid", method))?;
    Host::require_owner(handle.owner, "grid").map(|()| (handle.index, handle.layout.width))
}

/// One that is not finite is outside the grid.
fn position(value: &Value, method: &str) -> Result<Vec3> {
    as_vector(value).ok_or_else(|| wrong(&format!("the position given to {method}"), "a vec3", value))
}

fn add(_: &Lua, host: &Host, (grid, at, value): (Value, Value, Value)) -> Result<()> {
    let ((grid, width), at) = (this(&grid, "add")?, position(&at, "add")?);
    let wanted = if width == 1 {
        "a number, since the grid holds numbers"
    } else {
        "a vec3, since the grid holds vectors"
    };
    let value = parts(&value, width).ok_or_else(|| wrong("the value given to add", wanted, &value))?;
    with_grids(host, |grids, adder| grids.add(grid, at, value, adder, &host.budget))?
}

fn at(_: &Lua, host: &Host, (grid, at): (Value, Value)) -> Result<Value> {
    let ((grid, width), at) = (this(&grid, "at")?, position(&at, "at")?);
    with_grids(host, |grids, _| lua_value(grids.list[grid].at(at).map(f64::from), width))
}

fn gradient(_: &Lua, host: &Host, (grid, at): (Value, Value)) -> Result<Value> {
    let ((grid, width), at) = (this(&grid, "gradient")?, position(&at, "gradient")?);
    if width > 1 {
        return Err(Fault::script("only a grid of numbers has a gradient, and this one holds vectors"));
    }
    with_grids(host, |grids, _| vector_value(grids.list[grid].gradient(at).into()))
}

fn sum(_: &Lua, host: &Host, grid: Value) -> Result<Value> {
    let (grid, width) = this(&grid, "sum")?;
    with_grids(host, |grids, _| lua_value(grids.list[grid].sum(), width))
}

fn clear(_: &Lua, host: &Host, grid: Value) -> Result<()> {
    let (grid, _) = this(&grid, "clear")?;
    forbid_in_pass("clear")?;
    with_grids(host, |grids, _| grids.clear(grid))
}

pub(super) fn install(lua: &Lua, fx: &Table, helpers: &Table) -> mlua::Result<()> {
    function(lua, fx, "grid", declare)?;
    let methods = lua.create_table()?;
    function(lua, &methods, "add", add)?;
    function(lua, &methods, "at", at)?;
    function(lua, &methods, "gradient", gradient)?;
    function(lua, &methods, "sum", sum)?;
    function(lua, &methods, "clear", clear)?;
    helpers.set("grid", &methods)?;
    lua.set_named_registry_value(METHODS, methods)
}
