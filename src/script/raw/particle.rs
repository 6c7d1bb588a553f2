//! `p` in an interpreted hook: one userdata that stands for whichever row the cursor is on.
//! Reads and writes go straight to the columns, so a mistake is raised at its own line.

use std::ffi::{c_char, c_int};

use mlua::{AnyUserData, Function, Lua, Table, ffi};

use super::stack::{Item, PARTICLE_TAG, Stack, c_function, closure, upvalue};
use super::{Cursor, values, with_running};
use crate::effect::Hook;
use crate::error::{Fault, Result, unknown_attribute};
use crate::math::random::Stream;
use crate::particles::{Attribute, AttributeId, AttributeType, BUILT_IN_NAMES, Column, MEMBERS, Member};
use crate::sim::readings::not_kept;
use crate::sim::{Call, Origin, jumps};

impl<'a> Cursor<'a> {
    /// Built-in attributes' names are their strings' atoms, so most look-ups compare no text.
    #[inline]
    fn attribute(&self, stack: &Stack, key: c_int) -> Option<&'a Attribute> {
        let schema = &self.call.spec.schema;
        match usize::try_from(stack.atom(key)) {
            Ok(atom) if atom < BUILT_IN_NAMES.len() => Some(&schema.all()[atom]),
            Ok(atom) if !MEMBERS[atom - BUILT_IN_NAMES.len()].1.yields() => None,
            _ => values::attribute_named(stack, key, schema),
        }
    }

    #[inline]
    fn read(&self, ty: AttributeType, first: Column) -> Item<'static> {
        let number = |offset: u16| self.call.pool.number(Column(first.0 + offset), self.row);
        match ty {
            AttributeType::Number => Item::Number(number(0).into()),
            AttributeType::Vector => Item::Vector([number(0), number(1), number(2)]),
            AttributeType::Rotation => Item::Rotation([number(0), number(1), number(2), number(3)]),
            AttributeType::Bool => Item::Bool(number(0) != 0.0),
        }
    }

    /// Acts on what the hook returned for this particle, which is first on the stack.
    fn take_result(&mut self, stack: &mut Stack) -> Result<()> {
        let (spec, level) = (self.call.spec, self.call.level);
        match (self.call.hook, stack.get(1)) {
            (Hook::Process | Hook::Complete | Hook::Each | Hook::Pixel | Hook::Radius, _) => Ok(()),
            (Hook::Ease, Item::Number(eased)) => {
                self.call.pool.set(Column::EASED[level], self.row, eased as f32)
            }
            (Hook::Ease, _) => {
                Err(Fault::script(format!("ease must return a number, not {}", stack.describe(1))))
            }
            (_, Item::Nil | Item::Bool(false)) => Ok(()),
            (Hook::Select, _) => {
                self.call.pool.set(Column::CHOICE, self.row, values::kind(stack, 1, spec)?.into())
            }
            (Hook::Values(emitter), _) => {
                let controls = &mut *self.call.controls;
                let given = values::given(stack, 1, &controls.emitters[emitter].spec)?;
                controls.emit(emitter, 1, given.kind, &given.fields, Origin::Spawn { row: self.row })
            }
            (hook, Item::Table) => stack.each_pair(1, |stack, key, value| {
                let field = values::named_field(stack, key, value, &spec.schema)?;
                let attribute = &spec.schema[field.attribute];
                let value = field.draw(attribute, self.stream().map_or(Stream(0), |stream| *stream));
                if hook == Hook::Init {
                    return self.write(attribute.slot.value(), value);
                }
                self.write(attribute.slot.target(), value)?;
                self.call.pool.set(attribute.slot.aim(), self.row, level as f32 + 1.0)
            }),
            (hook, _) => Err(Fault::script(format!(
                "{} must return a table of attributes or nothing, not {}",
                hook.name(),
                stack.describe(1)
            ))),
        }
    }
}

#[inline]
fn with_cursor(work: impl FnOnce(&mut Cursor<'_>) -> Result<c_int>) -> Result<c_int> {
    let gone = || Err(Fault::script("this particle's hook has returned; keep values from p, not p itself"));
    with_running(|running| running.cursor().map(work)).flatten().unwrap_or_else(gone)
}

/// Takes the last call's result, moves to the next particle, and returns the hook's arguments.
fn advance(stack: &mut Stack) -> Result<c_int> {
    with_cursor(|cursor| {
        if std::mem::replace(&mut cursor.begun, true) {
            cursor.take_result(stack)?;
        } else {
            stack.retag(upvalue(1), PARTICLE_TAG);
        }
        let Call { hook, pool, rows, now, newborn, .. } = &mut cursor.call;
        let skipped = hook.skipped_by();
        let Some(row) = rows.find(|&row| skipped.is_none_or(|column| pool.word(column, row) == 0)) else {
            stack.retag(upvalue(1), 0);
            return Ok(0);
        };
        (cursor.row, cursor.stream) = (row, None);
        Ok(match hook {
            Hook::Ease => stack.push(Item::Number(now.progress(pool, row).into())),
            Hook::Process => {
                let dt = if *newborn { pool.number(Column::REST, row).into() } else { now.dt };
                stack.push_copy(upvalue(1)) + stack.push(Item::Number(dt))
            }
            _ => stack.push_copy(upvalue(1)),
        })
    })
}

fn index(stack: &Stack) -> Result<c_int> {
    with_cursor(|cursor| {
        if let Some(attribute) = cursor.attribute(stack, 2) {
            return Ok(stack.push(cursor.read(attribute.slot.ty, attribute.slot.first())));
        }
        let (Call { hook, pool, spec, kind, .. }, row) = (&cursor.call, cursor.row);
        let Ok(atom) = usize::try_from(stack.atom(2)) else {
            let known = spec.schema.visible().map(|attribute| attribute.name.as_str()).chain(Member::names());
            return Err(Fault::script(unknown_attribute(&stack.name(2), known)));
        };
        let (name, member) = MEMBERS[atom - BUILT_IN_NAMES.len()];
        Ok(stack.push(match member {
            Member::Stored(ty, first) => cursor.read(ty, first),
            Member::Age => Item::Number(cursor.age().into()),
            Member::Progress => Item::Number(cursor.progress().into()),
            Member::Id => Item::Number(pool.id(row) as f64),
            Member::Index => cursor.read(AttributeType::Number, Column::INDEX),
            Member::Kind if hook.knows_kind() => Item::Text(spec.kinds[*kind].name.as_bytes()),
            Member::Kind => Item::Nil,
            Member::Previous if cursor.needs.previous => {
                cursor.read(AttributeType::Vector, Column::PREVIOUS[0])
            }
            Member::Previous => return Err(not_kept(name)),
            Member::From | Member::To | Member::Method | Member::YieldingMethod => {
                return Ok(stack.push_field(upvalue(1), 2).into());
            }
        }))
    })
}

fn assign(stack: &Stack) -> Result<c_int> {
    with_cursor(|cursor| {
        let attribute = cursor
            .attribute(stack, 2)
            .ok_or_else(|| values::not_writable(&stack.name(2), &cursor.call.spec.schema))?;
        cursor.check_writable()?;
        cursor.write(attribute.slot.value(), values::value(stack, 3, attribute)?)?;
        Ok(0)
    })
}

/// Indexes `p.from` or, with `TARGET`, `p.to`.
fn index_leg<const TARGET: bool>(stack: &Stack) -> Result<c_int> {
    with_cursor(|cursor| {
        let known = cursor.call.spec.schema.visible().map(|attribute| attribute.name.as_str());
        let attribute = cursor
            .attribute(stack, 2)
            .ok_or_else(|| Fault::script(unknown_attribute(&stack.name(2), known)))?;
        let slot = attribute.slot;
        let column = match TARGET {
            true if cursor.call.pool.word(slot.aim(), cursor.row) == 0 => None,
            true => slot.target().next(),
            false if cursor.call.hook.starts_leg() => slot.value().next(),
            false if cursor.needs.start_of(&attribute.name) => slot.start().next(),
            false => return Err(not_kept(&format!("from.{}", attribute.name))),
        };
        Ok(stack.push(column.map_or(Item::Nil, |column| cursor.read(slot.ty, column))))
    })
}

fn assign_leg(_: &Stack) -> Result<c_int> {
    Err(Fault::script("p.from and p.to are read-only; return targets from the target hook"))
}

fn check_method(stack: &Stack, name: &str) -> Result<()> {
    match stack.get(1) {
        Item::Other => Ok(()),
        _ => Err(Fault::script(format!("{name} is a method: write p:{name}(), with a colon"))),
    }
}

fn kill(stack: &Stack) -> Result<c_int> {
    check_method(stack, "kill")?;
    with_cursor(|cursor| {
        cursor.check_writable()?;
        cursor.write([Column::KILLED, Column::RESTARTED].into_iter(), [1.0, 0.0, 0.0, 0.0])?;
        Ok(0)
    })
}

fn restart(stack: &Stack) -> Result<c_int> {
    check_method(stack, "restart")?;
    with_cursor(|cursor| {
        if !cursor.call.hook.can_restart() {
            return Err(Fault::script(
                "p:restart() works only in complete or each; call p:kill() to get there early",
            ));
        }
        if !matches!(stack.get(2), Item::Nil) {
            let lifetime = &cursor.call.spec.schema[AttributeId::LIFETIME];
            cursor.write(lifetime.slot.value(), values::value(stack, 2, lifetime)?)?;
        }
        cursor.call.pool.set(Column::RESTARTED, cursor.row, 1.0)?;
        Ok(0)
    })
}

fn teleport(stack: &Stack) -> Result<c_int> {
    check_method(stack, "teleport")?;
    with_cursor(|cursor| {
        cursor.check_writable()?;
        let Call { pool, spec, kind, hook, .. } = &mut cursor.call;
        let [x, y, z, _] = values::value(stack, 2, &spec.schema[AttributeId::POSITION])?;
        jumps::teleport_row(pool, cursor.row, &spec.kinds[*kind], *hook, [x, y, z])?;
        Ok(0)
    })
}

unsafe extern "C-unwind" fn atom_of(_: *mut ffi::lua_State, text: *const c_char, length: usize) -> i16 {
    // SAFETY: Luau passes a string's bytes and their count.
    let text = unsafe { std::slice::from_raw_parts(text.cast::<u8>(), length) };
    BUILT_IN_NAMES
        .into_iter()
        .chain(Member::names())
        .position(|name| name.as_bytes() == text)
        .map_or(-1, |atom| atom as i16)
}

fn proxy(lua: &Lua, index: Function, assign: Function, equal: Option<Function>) -> mlua::Result<AnyUserData> {
    let metatable = lua.create_table_from([("__index", index), ("__newindex", assign)])?;
    metatable.set("__metatable", "particle")?;
    metatable.set("__type", "particle")?;
    metatable.set("__eq", equal)?;
    // SAFETY: the metatable is alone on the protected call's stack, and the userdata is empty.
    unsafe {
        lua.exec_raw(metatable, |state| {
            ffi::lua_newuserdatatagged(state, 0, 0);
            ffi::lua_insert(state, 1);
            ffi::lua_setmetatable(state, 1);
        })
    }
}

/// The function that moves the cursor on, and the table of `p`'s methods, `from` and `to`.
pub fn particle_functions(lua: &Lua) -> mlua::Result<(Function, Table)> {
    // SAFETY: the callbacks belong to this state, and nothing else uses atoms.
    unsafe { lua.exec_raw::<()>((), |state| (*ffi::lua_callbacks(state)).useratom = Some(atom_of))? };
    super::direct::install(lua)?;
    let members = lua.create_table_from([
        ("kill", closure(lua, c_function!(kill), ())?),
        ("restart", closure(lua, c_function!(restart), ())?),
        ("teleport", closure(lua, c_function!(teleport), ())?),
    ])?;
    let read_only = closure(lua, c_function!(assign_leg), ())?;
    members.set(
        "from",
        proxy(lua, closure(lua, c_function!(index_leg::<false>), ())?, read_only.clone(), None)?,
    )?;
    members.set("to", proxy(lua, closure(lua, c_function!(index_leg::<true>), ())?, read_only, None)?)?;
    let equal = super::neighbours::install(lua, &members)?;
    let particle = proxy(
        lua,
        closure(lua, c_function!(index), &members)?,
        closure(lua, c_function!(assign), ())?,
        Some(equal),
    )?;
    Ok((closure(lua, c_function!(advance), particle)?, members))
}
