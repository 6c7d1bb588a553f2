//! Vectors, rotations, colours, noise, easing and random numbers, as Lua sees them. Most are one of
//! the kernel's functions, listed in [`NATIVES`] for the interpreter and the compiler alike.

use std::ffi::c_int;

use mlua::{Lua, Table, Value, Vector, ffi};

use super::stack::{Item, ROTATION_TAG, Stack, c_function, closure, upvalue};
use super::{require_running, with_running};
use crate::error::{Fault, Result, unknown_name};
use crate::kernel::Function;
use crate::library::{NATIVES, Native, Shape};
use crate::math::color::parse_hex;
use crate::math::elementary::mix;
use crate::math::quat;
use crate::math::random::Stream;

const INDICES: &str = "native indices";

#[cold]
fn bad_argument(stack: &Stack, at: c_int, function: &str, wanted: &str) -> Fault {
    Fault::script(format!("argument {at} of {function} must be {wanted}, not {}", stack.describe(at)))
}

#[inline]
fn number(stack: &Stack, at: c_int, function: &str) -> Result<f64> {
    match stack.get(at) {
        Item::Number(number) => Ok(number),
        _ => Err(bad_argument(stack, at, function, "a number")),
    }
}

#[inline(always)]
fn three_numbers(stack: &Stack, function: &str) -> Result<[f32; 3]> {
    Ok([
        number(stack, 1, function)? as f32,
        number(stack, 2, function)? as f32,
        number(stack, 3, function)? as f32,
    ])
}

fn with_stream<R>(draw: impl FnOnce(&mut Stream) -> R) -> Result<R> {
    require_running(|running| running.with_stream(draw))
}

fn call_native(stack: &Stack) -> Result<c_int> {
    run_native(stack, &NATIVES[number(stack, upvalue(1), "")? as usize])
}

/// `v:method(...)` in one call, where looking the method up first would take two.
fn call_vector_method(stack: &Stack) -> Result<c_int> {
    let name = stack.method_name();
    let methods = NATIVES.iter().take_while(|native| native.table == "vec3");
    match methods.clone().find(|native| native.name.as_bytes() == name) {
        Some(native) => run_native(stack, native),
        None => {
            let known = methods.map(|native| &native.name);
            Err(Fault::script(unknown_name("vec3 field or method", &String::from_utf8_lossy(name), known)))
        }
    }
}

fn run_native(stack: &Stack, native: &Native) -> Result<c_int> {
    let (mut words, mut count) = ([0.0; Function::MAX_INPUTS], 0);
    let mut add = |value: &[f32]| {
        for &word in value {
            words[count] = word;
            count += 1;
        }
    };
    for (at, &shape) in (1..).zip(native.arguments) {
        match (shape, stack.get(at)) {
            (Shape::Number, Item::Number(x)) => add(&[x as f32]),
            (Shape::Vector | Shape::Up, Item::Vector(v)) => add(&v),
            (Shape::Rotation, Item::Rotation(q)) => add(&q),
            (Shape::Up, Item::Nil) => add(&[0.0, 1.0, 0.0]),
            _ => return Err(bad_native_argument(stack, at, native)),
        }
    }
    let [x, y, z, w, _] = match native.function.draws() {
        false => native.function.call(&words),
        true => with_stream(|stream| {
            let [state, x, y, z, w] = native.function.call(&[f32::from_bits(stream.0)]);
            stream.0 = state.to_bits();
            [x, y, z, w, 0.0]
        })?,
    };
    Ok(stack.push(match native.result {
        Shape::Number => Item::Number(x.into()),
        Shape::Vector | Shape::Up => Item::Vector([x, y, z]),
        Shape::Rotation => Item::Rotation([x, y, z, w]),
    }))
}

#[cold]
fn bad_native_argument(stack: &Stack, at: c_int, native: &Native) -> Fault {
    let wanted = match native.arguments[at as usize - 1] {
        Shape::Number => "a number",
        Shape::Vector | Shape::Up => "a vec3",
        Shape::Rotation => "a quat",
    };
    let name = &native.name;
    match native.table {
        "vec3" | "rotation" if at == 1 => Fault::script(format!("{name} is a method: call it with a colon")),
        "vec3" | "rotation" => Fault::script(format!(
            "argument {} of {name} must be {wanted}, not {}",
            at - 1,
            stack.describe(at)
        )),
        "" => bad_argument(stack, at, name, wanted),
        table => bad_argument(stack, at, &format!("{table}.{name}"), wanted),
    }
}

fn vec3(stack: &Stack) -> Result<c_int> {
    Ok(stack.push(Item::Vector(three_numbers(stack, "vec3")?)))
}

fn ignore(_: &Stack) -> Result<c_int> {
    Ok(0)
}

fn rgb(stack: &Stack) -> Result<c_int> {
    if let Item::Text(text) = stack.get(1) {
        let color = str::from_utf8(text).ok().and_then(parse_hex);
        let color = color.ok_or_else(|| bad_argument(stack, 1, "rgb", "a hex colour such as \"#ff8800\""))?;
        return Ok(stack.push(Item::Vector(color.into())));
    }
    let [r, g, b, ..] = Function::Rgb.call(&three_numbers(stack, "rgb")?);
    Ok(stack.push(Item::Vector([r, g, b])))
}

fn math_random(stack: &Stack) -> Result<c_int> {
    let bound = |at| number(stack, at, "math.random").map(f64::trunc);
    let (low, high) = match stack.len() {
        0 => return Ok(stack.push(Item::Number(with_stream(Stream::draw)?.into()))),
        1 => (1.0, bound(1)?),
        _ => (bound(1)?, bound(2)?),
    };
    if low.partial_cmp(&high).is_none_or(|order| order.is_gt()) {
        return Err(Fault::script(format!("math.random has no whole number from {low} to {high} to choose")));
    }
    let share =
        with_stream(|stream| f64::from(stream.draw()) + f64::from(stream.draw()) / f64::from(1 << 24))?;
    Ok(stack.push(Item::Number(low + (share * (high - low + 1.0)).floor())))
}

fn between(stack: &Stack) -> Result<c_int> {
    let drawn = match (stack.get(1), stack.get(2)) {
        (Item::Number(a), Item::Number(b)) => {
            Item::Number(mix(a as f32, b as f32, with_stream(Stream::draw)?).into())
        }
        (Item::Vector(a), Item::Vector(b)) => {
            Item::Vector(with_stream(|stream| std::array::from_fn(|at| mix(a[at], b[at], stream.draw())))?)
        }
        (Item::Number(_), _) => {
            return Err(bad_argument(stack, 2, "random.between", "a number like the first"));
        }
        (Item::Vector(_), _) => {
            return Err(bad_argument(stack, 2, "random.between", "a vec3 like the first"));
        }
        _ => return Err(bad_argument(stack, 1, "random.between", "a number or a vec3")),
    };
    Ok(stack.push(drawn))
}

fn clock(stack: &Stack) -> Result<c_int> {
    Ok(stack.push(Item::Number(with_running(|running| running.time).unwrap_or(0.0))))
}

/// The `__index` of vectors and rotations, whose methods are its upvalue.
fn index_value(stack: &Stack) -> Result<c_int> {
    if stack.push_field(upvalue(1), 2) {
        return Ok(1);
    }
    let (components, table, what) = match stack.get(1) {
        Item::Rotation(q) => (q, "rotation", "quat field or method"),
        Item::Vector([x, y, z]) => ([x, y, z, 0.0], "vec3", "vec3 field or method"),
        _ => return Ok(0),
    };
    let axes = &["x", "y", "z", "w"][..if table == "vec3" { 3 } else { 4 }];
    if let Item::Text(key) = stack.get(2)
        && let Some(axis) = axes.iter().position(|axis| axis.as_bytes() == key)
    {
        return Ok(stack.push(Item::Number(components[axis].into())));
    }
    if table == "vec3" && matches!(stack.get(2), Item::Text(b"r" | b"g" | b"b")) {
        let name = stack.name(2);
        return Err(Fault::script(format!(
            "unknown {what} '{name}'; a colour's red, green and blue are its x, y and z"
        )));
    }
    let methods = NATIVES.iter().filter(|native| native.table == table).map(|native| native.name.as_str());
    Err(Fault::script(unknown_name(what, &stack.name(2), axes.iter().copied().chain(methods))))
}

fn assign_component(stack: &Stack) -> Result<c_int> {
    let name = stack.name(2);
    let channel = ["r", "g", "b"].iter().position(|channel| name == *channel);
    let (vector, axes) = (if channel.is_some() { "p.color" } else { "p.position" }, ["x", "y", "z"]);
    let changed = channel.map_or(&*name, |at| axes[at]);
    let parts =
        axes.map(|axis| if axis == changed { "value".to_owned() } else { format!("{vector}.{axis}") });
    Err(Fault::script(match stack.get(1) {
        Item::Vector(_) => format!(
            "a vec3 cannot be changed in place; assign a new one, as in {vector} = vec3({})",
            parts.join(", ")
        ),
        _ => {
            "a quat cannot be changed in place; make a new one, with quat.euler or quat.axis_angle".to_owned()
        }
    }))
}

fn multiply_rotation(stack: &Stack) -> Result<c_int> {
    match (stack.get(1), stack.get(2)) {
        (Item::Rotation(a), Item::Rotation(b)) => Ok(stack.push(Item::Rotation(quat::multiply(a, b)))),
        (Item::Rotation(q), Item::Vector(v)) => Ok(stack.push(Item::Vector(quat::rotate(q, v)))),
        _ => Err(Fault::script(format!(
            "cannot multiply {} by {}; write quat * quat or quat * vec3",
            stack.describe(1),
            stack.describe(2)
        ))),
    }
}

fn rotations_equal(stack: &Stack) -> Result<c_int> {
    Ok(stack.push(Item::Bool(
        matches!((stack.get(1), stack.get(2)), (Item::Rotation(a), Item::Rotation(b)) if a == b),
    )))
}

fn rotation_to_text(stack: &Stack) -> Result<c_int> {
    let Item::Rotation([x, y, z, w]) = stack.get(1) else { return Ok(0) };
    Ok(stack.push(Item::Text(format!("quat({x}, {y}, {z}, {w})").as_bytes())))
}

pub fn new_rotation(lua: &Lua, rotation: [f32; 4]) -> mlua::Result<Value> {
    // SAFETY: `exec_raw` makes a protected call.
    unsafe { lua.exec_raw((), |state| _ = Stack::new(state).push(Item::Rotation(rotation))) }
}

pub fn rotation_of(lua: &Lua, value: &Value) -> Option<[f32; 4]> {
    value.as_userdata()?;
    Stack::with(lua, value, |stack| Ok(if let Item::Rotation(q) = stack.get(1) { Some(q) } else { None }))
        .ok()?
}

/// Adds the natives to the globals. Returns the methods of vectors and of rotations.
pub fn install_natives(lua: &Lua) -> mlua::Result<[Table; 2]> {
    let globals = lua.globals();
    let methods = [lua.create_table()?, lua.create_table()?];
    for name in ["quat", "noise", "random", "ease", "os"] {
        globals.set(name, lua.create_table()?)?;
    }
    let table = |name: &str| match name {
        "" => Ok(globals.clone()),
        "vec3" => Ok(methods[0].clone()),
        "rotation" => Ok(methods[1].clone()),
        _ => globals.get::<Table>(name),
    };
    let indices = lua.create_table()?;
    for (index, native) in NATIVES.iter().enumerate() {
        let function = closure(lua, c_function!(call_native), index)?;
        indices.set(&function, index)?;
        table(native.table)?.set(native.name.as_str(), function)?;
    }
    lua.set_named_registry_value(INDICES, indices)?;
    let others = [
        ("", "vec3", c_function!(vec3)),
        ("", "rgb", c_function!(rgb)),
        ("math", "random", c_function!(math_random)),
        ("math", "randomseed", c_function!(ignore)),
        ("random", "between", c_function!(between)),
        ("os", "clock", c_function!(clock)),
        ("os", "time", c_function!(clock)),
    ];
    for (holder, name, function) in others {
        table(holder)?.set(name, closure(lua, function, ())?)?;
    }

    let metatable = |methods: &Table, name: &str| {
        let metatable = lua.create_table_from([("__metatable", name)])?;
        metatable.set("__index", closure(lua, c_function!(index_value), methods)?)?;
        metatable.set("__newindex", closure(lua, c_function!(assign_component), ())?)?;
        mlua::Result::Ok(metatable)
    };
    let vectors = metatable(&methods[0], "vec3")?;
    vectors.set("__namecall", closure(lua, c_function!(call_vector_method), ())?)?;
    lua.set_type_metatable::<Vector>(Some(vectors));
    let rotations = metatable(&methods[1], "quat")?;
    rotations.set("__type", "quat")?;
    rotations.set("__mul", closure(lua, c_function!(multiply_rotation), ())?)?;
    rotations.set("__eq", closure(lua, c_function!(rotations_equal), ())?)?;
    rotations.set("__tostring", closure(lua, c_function!(rotation_to_text), ())?)?;
    // SAFETY: the metatable is on top of the protected call's stack, and the tag is set only here.
    unsafe { lua.exec_raw::<()>(rotations, |state| ffi::lua_setuserdatametatable(state, ROTATION_TAG))? };
    table("quat")?.set("identity", new_rotation(lua, [0.0, 0.0, 0.0, 1.0])?)?;
    Ok(methods)
}

/// The entry of [`NATIVES`] that a function runs, if any.
pub fn native_of(lua: &Lua, function: &mlua::Function) -> Option<&'static Native> {
    let index =
        lua.named_registry_value::<Table>(INDICES).ok()?.raw_get::<Option<usize>>(function).ok()??;
    NATIVES.get(index)
}
