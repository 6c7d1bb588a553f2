//! `fx.emitter` and `fx.kind`.

use std::borrow::Cow;
use std::sync::LazyLock;

use glam::Vec3;
use mlua::{Lua, Table, Value};

use super::hooks::{Entries, HOOKS};
use crate::effect::{Burst, EmitterSpec, Hook, Kind};
use crate::error::{Fault, FaultKind, Result, unknown_attribute};
use crate::lock::lock;
use crate::math::ease::Ease;
use crate::particles::{Attribute, AttributeType, Member, Schema};
use crate::script::api::{
    EmitterData, LOOK_FIELDS, POSE_FIELDS, Record, amount, as_number, check_limit, color, count, finite,
    ignored_scale, ignores_scale, list, number_where, one_of, only_names, positive, read_look,
    require_loading, reveal, table, text, vector, wrong,
};
use crate::script::host::Host;
use crate::script::raw::rotation_of;
use crate::script::state::{KindDeclaration, PartialLook};

const EMITTER_FIELDS: [&str; 15] = [
    "name",
    "kinds",
    "capacity",
    "rate",
    "per_distance",
    "bursts",
    "delay",
    "duration",
    "limit",
    "inherit",
    "space",
    "wrap",
    "attributes",
    "select",
    "ease",
];
const MAX_EMITTERS: usize = 20_000;
const MAX_KINDS: usize = 1024;
/// Bounds the kinds of all emitters together.
const MAX_POOLS: usize = 50_000;
const MAX_PARTS: usize = 500_000;
const MAX_ATTRIBUTE_NAME: usize = 256;
/// About what each of those takes outside Lua.
const POOL_BYTES: usize = 4 << 10;
const PART_BYTES: usize = 512;

static BUILT_IN: LazyLock<Schema> = LazyLock::new(Schema::default);

fn known_fields(own: &[&'static str]) -> Vec<&'static str> {
    [own, &HOOKS.map(Hook::name), &LOOK_FIELDS].concat()
}

pub(super) fn declare_kind(lua: &Lua, host: &Host, fields: Value) -> Result<Table> {
    require_loading("fx.kind")?;
    let record =
        Record::new(host, host.caller(lua), "fx.kind", &fields, &known_fields(&["name", "weight", "ease"]))?;
    let number = lock(&host.kinds.own).len() + 1;
    host.claim(POOL_BYTES)?;
    check_limit("kinds", number, MAX_POOLS)?;
    let name = record.get("name", text)?.unwrap_or_else(|| format!("kind{number}"));
    let handle = lua.create_table_from([("name", name.as_str())])?;
    handle.set_readonly(true);
    let declaration = KindDeclaration {
        _handle: handle.clone(),
        name,
        weight: record.get("weight", amount)?.unwrap_or(1.0),
        look: Some(read_look(lua, &record)?),
        // A copy, in case the script goes on to change its table for the next kind.
        fields: lua.create_table_from(record.table.pairs::<Value, Value>().flatten())?,
        place: record.place,
    };
    lock(&host.kinds.own).insert(handle.to_pointer() as usize, declaration);
    Ok(handle)
}

fn read_attributes(lua: &Lua, record: &Record<'_>, value: &Value) -> Result<Schema> {
    reveal(record.host, value)?;
    let attributes = record.nested("attributes", table("attributes", value)?);
    let unnamed = "each attribute needs a name and a default, as in attributes = { heat = 0 }";
    let names = only_names(&attributes.table, "attributes", Schema::MAX_ATTRIBUTES, unnamed)?;
    let mut schema = BUILT_IN.clone();
    check_limit("attributes", schema.all().len() + names.len(), Schema::MAX_ATTRIBUTES)?;
    for name in names {
        attributes.get(&name, |name, default| {
            check_limit("bytes in an attribute's name", name.len(), MAX_ATTRIBUTE_NAME)?;
            if schema.find(name).is_some() || Member::reserves(name) {
                return Err(Fault::script(format!(
                    "every particle has '{name}' already; set it in init, or choose another name"
                )));
            }
            let (ty, default) = match default {
                Value::Boolean(flag) => (AttributeType::Bool, [u8::from(*flag).into(); 4]),
                Value::Vector(_) | Value::String(_) => {
                    (AttributeType::Vector, color(name, default)?.extend(0.0).to_array())
                }
                _ if let Some(number) = as_number(default) => (AttributeType::Number, [number as f32; 4]),
                _ if let Some(rotation) = rotation_of(lua, default) => (AttributeType::Rotation, rotation),
                _ => {
                    return Err(wrong(
                        &format!("the default of '{name}'"),
                        "a number, a vec3, a quat or a boolean",
                        default,
                    ));
                }
            };
            Ok(schema.add(name, ty, default, false))
        })?;
    }
    Ok(schema)
}

fn read_kinds(host: &Host, value: &Value) -> Result<Vec<KindDeclaration>> {
    let mut kinds: Vec<KindDeclaration> = Vec::new();
    for item in list("kinds", value)? {
        let kind = host.kinds.find(item.to_pointer() as usize);
        let kind = kind.ok_or_else(|| wrong("each of kinds", "made by fx.kind { ... }", &item))?;
        if kinds.iter().any(|other| other.name == kind.name) {
            return Err(Fault::script(format!("two kinds are named '{}'", kind.name)));
        }
        check_limit("kinds in one emitter", kinds.len() + 1, MAX_KINDS)?;
        kinds.push(kind);
    }
    if kinds.is_empty() {
        Err(Fault::script("kinds is empty; list at least one fx.kind, or leave kinds out"))
    } else {
        Ok(kinds)
    }
}

fn read_bursts(record: &Record<'_>, value: &Value) -> Result<Vec<Burst>> {
    let bursts = list("bursts", value).map_err(|fault| match fault.kind() {
        FaultKind::Limit => fault,
        _ => Fault::script("bursts must be a list of tables, such as { { time = 0, count = 100 } }"),
    })?;
    let listed = record.nested("bursts", table("bursts", value)?);
    let burst = |(number, value): (usize, &Value)| {
        let burst = listed.inner(number, "burst", value, &["time", "count", "every"])?;
        Ok(Burst {
            time: burst.get("time", amount)?.unwrap_or(0.0),
            count: burst.require("count", count)?,
            every: burst.get("every", positive)?,
        })
    };
    (1..).zip(&bursts).map(burst).collect()
}

fn read_wrap(name: &str, value: &Value) -> Result<Vec3> {
    let size = vector(name, value)?;
    let is_size = size.cmpge(Vec3::ZERO).all();
    is_size.then_some(size).ok_or_else(|| {
        Fault::script(
            "wrap is the size of a box, so no part is negative; write 0 for an axis that does not wrap",
        )
    })
}

fn check_ribbon(record: &Record<'_>, look: &PartialLook, schema: &Schema) -> Result<()> {
    let Some(by) = look.ribbon.iter().flatten().find_map(|ribbon| ribbon.by.as_ref()) else { return Ok(()) };
    let complaint = match schema.find(by) {
        Some(attribute) if attribute.slot.ty.width() == 1 => return Ok(()),
        Some(_) => format!("a ribbon goes by a number or a boolean, which '{by}' is not"),
        None => unknown_attribute(by, schema.visible().map(|attribute| attribute.name.as_str())),
    };
    Err(record.blame("ribbon", Fault::script(complaint)))
}

pub(super) fn declare_emitter(lua: &Lua, host: &Host, fields: Value) -> Result<EmitterData> {
    require_loading("fx.emitter")?;
    let known = known_fields(&[&EMITTER_FIELDS[..], &POSE_FIELDS].concat());
    let record = Record::new(host, host.caller(lua), "fx.emitter", &fields, &known)?;
    let index = host.state().declarations.emitters.len();
    let name = record.get("name", text)?.unwrap_or_else(|| format!("emitter{}", index + 1));
    let key = host.key.with_name(&name);
    let schema = record.get("attributes", |_, value| read_attributes(lua, &record, value))?;
    let schema = schema.map_or(Cow::Borrowed(&*BUILT_IN), Cow::Owned);
    let mut entries = Entries { lua, host, emitter: index, schema, entries: Vec::new(), tables_read: 0 };
    let (ease, look) = (entries.read(&record, None, key)?, read_look(lua, &record)?);

    check_ribbon(&record, &look, &entries.schema)?;

    let mut kinds = Vec::new();
    for (at, kind) in
        record.get("kinds", |_, value| read_kinds(host, value))?.unwrap_or_default().into_iter().enumerate()
    {
        let own = Record::unchecked(host, kind.place, kind.fields);
        let ease = entries.read(&own, Some(at), key.with_name(&kind.name))?;
        let own_look = kind.look.map_or_else(|| read_look(lua, &own), Ok)?;
        check_ribbon(&own, &own_look, &entries.schema)?;
        kinds.push(Kind {
            name: kind.name,
            weight: kind.weight,
            capacity: None,
            ease,
            look: own_look.over(&look),
        });
    }
    if kinds.is_empty() {
        kinds.push(Kind {
            name: "default".to_owned(),
            weight: 1.0,
            capacity: None,
            ease: Ease::LINEAR,
            look: look.over(&look),
        });
    }
    if let Some(capacity) = record.get("capacity", count)? {
        let (capacity, pools) = (usize::try_from(capacity).unwrap_or(usize::MAX), kinds.len());
        kinds.iter_mut().enumerate().for_each(|(at, kind)| {
            kind.capacity = Some(capacity / pools + usize::from(at < capacity % pools))
        });
    }

    let unbounded =
        |name: &str, value: &Value| number_where(name, value, "a number, 0 or more", |number| number >= 0.0);
    let Entries { schema, entries, .. } = entries;
    let outline =
        |own: &Attribute| (own.name.clone(), own.slot.ty, own.default.map(f32::to_bits), own.hidden);
    let outline = schema.custom().iter().map(outline).collect();
    let schema = host.engine.schemas.get_or_make(outline, || schema.into_owned());
    let spec = EmitterSpec {
        rate: record.get("rate", amount)?.unwrap_or(0.0),
        per_distance: record.get("per_distance", amount)?.unwrap_or(0.0),
        bursts: record.get("bursts", |_, value| read_bursts(&record, value))?.unwrap_or_default(),
        delay: record.get("delay", amount)?.unwrap_or(0.0),
        duration: record.get("duration", unbounded)?.unwrap_or(f64::INFINITY),
        limit: record.get("limit", count)?.unwrap_or(u64::MAX),
        inherit: record.get("inherit", finite)?.unwrap_or(0.0) as f32,
        pose: record.pose(lua)?,
        local: record
            .get("space", |name, value| one_of(name, value, &[("world", false), ("local", true)]))?
            .unwrap_or(false),
        wrap: record.get("wrap", read_wrap)?.unwrap_or(Vec3::ZERO),
        place: record.place.clone(),
        name,
        key,
        schema,
        kinds,
        entries,
        ease,
    };
    if ignores_scale(&spec.pose, spec.local) {
        host.warn(|| Some(record.blame("scale", ignored_scale())));
    }
    let declarations = &mut host.state().declarations;
    declarations.pools += spec.kinds.len();
    // Each kind runs its emitter's entries as well as its own.
    let shared = spec.entries.iter().filter(|entry| entry.kind.is_none()).count();
    let parts = spec.entries.len() - shared
        + spec.bursts.len()
        + spec.kinds.len() * (shared + spec.schema.custom().len());
    declarations.parts += parts;
    host.claim(spec.kinds.len() * POOL_BYTES + parts * PART_BYTES)?;
    check_limit("emitters", index + 1, MAX_EMITTERS)?;
    check_limit("kinds in all emitters together", declarations.pools, MAX_POOLS)?;
    check_limit("hook entries, attributes and bursts in all kinds together", declarations.parts, MAX_PARTS)?;
    if !declarations.names.insert(spec.name.clone()) {
        return Err(Fault::script(format!("there is already an emitter named '{}'", spec.name)));
    }
    declarations.emitters.push(spec);
    Ok(EmitterData { index, owner: host.id })
}
