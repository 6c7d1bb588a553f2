//! The state as one line of JSON, written as it is read so that a million particles need no tree.

use std::io::{self, Write};

use serde_json::{json, to_writer};

use crate::export::table::{rows_by_id, with_pools};
use crate::live::Effect;
use crate::particles::AttributeType;
use crate::runtime::{Counts, Emitter, InstanceId, Particles, ShownObject, Values};

pub(super) fn write(effect: &Effect, with_particles: bool, out: &mut impl Write) -> io::Result<()> {
    write!(out, r#"{{"time":{},"emitters":["#, json!(effect.time()))?;
    for (number, emitter) in effect.emitters().enumerate() {
        let Counts { born, skipped, removed, alive, .. } = emitter.counts();
        write!(out, r#"{}{{"name":{},"#, comma(number), json!(emitter.name()))?;
        if let Some(instance) = emitter.instance() {
            write!(out, r#""instance":{},"#, instance.to_bits())?;
        }
        write!(out, r#""born":{born},"skipped":{skipped},"removed":{removed},"alive":{alive}"#)?;
        if with_particles {
            out.write_all(br#","particles":["#)?;
            with_pools(&emitter, |pools| write_particles(&emitter, pools, out))?;
            out.write_all(b"]")?;
        }
        out.write_all(b"}")?;
    }
    out.write_all(br#"],"objects":"#)?;
    let objects = Vec::from_iter(effect.runtime.shown_objects());
    to_writer(&mut *out, &objects.iter().map(ObjectState::of).collect::<Vec<_>>())?;
    out.write_all(b"}\n")
}

fn comma(number: usize) -> &'static str {
    if number == 0 { "" } else { "," }
}

/// The text of a pool's attributes, with all that its particles share written once.
struct Template<'a> {
    /// Fixed text, then a value that differs among the particles.
    parts: Vec<(Vec<u8>, &'a [f32], AttributeType)>,
    tail: Vec<u8>,
}

impl<'a> Template<'a> {
    fn of(emitter: &Emitter, pool: &Particles<'a>) -> io::Result<Self> {
        let (mut parts, mut text) = (Vec::new(), Vec::new());
        for (name, of_type) in emitter.attributes() {
            let (open, close) = if of_type.width() > 1 { ("[", "]") } else { ("", "") };
            write!(text, ",{}:{open}", json!(name))?;
            for (number, values) in pool.attribute(name).into_iter().flatten().enumerate() {
                text.extend(comma(number).bytes());
                match values {
                    Values::Same(value) => write_value(value, of_type, &mut text)?,
                    Values::Each(values) => parts.push((std::mem::take(&mut text), values, of_type)),
                }
            }
            text.extend(close.bytes());
        }
        text.push(b'}');
        Ok(Self { parts, tail: text })
    }
}

/// `serde_json` writes the shortest digits that read back as the same `f32`, or `null`.
fn write_value(value: f32, of_type: AttributeType, out: &mut impl Write) -> io::Result<()> {
    Ok(if of_type == AttributeType::Bool { to_writer(out, &(value != 0.0)) } else { to_writer(out, &value) }?)
}

fn write_particles(emitter: &Emitter, pools: &[Particles], out: &mut impl Write) -> io::Result<()> {
    let kinds: Vec<_> =
        pools.iter().map(|pool| format!(r#","kind":{},"age":"#, json!(pool.kind()))).collect();
    let templates = pools.iter().map(|pool| Template::of(emitter, pool)).collect::<io::Result<Vec<_>>>()?;
    for (number, (pool, index)) in rows_by_id(pools).enumerate() {
        let (kind, template, pool) = (&kinds[pool], &templates[pool], &pools[pool]);
        out.write_all(comma(number).as_bytes())?;
        out.write_all(br#"{"id":"#)?;
        to_writer(&mut *out, &pool.id(index))?;
        out.write_all(kind.as_bytes())?;
        to_writer(&mut *out, &pool.age(index))?;
        out.write_all(br#","leg":"#)?;
        to_writer(&mut *out, &pool.leg(index))?;
        for (text, values, of_type) in &template.parts {
            out.write_all(text)?;
            write_value(values[index], *of_type, out)?;
        }
        out.write_all(&template.tail)?;
    }
    Ok(())
}

#[derive(serde::Serialize)]
struct ObjectState<'a> {
    name: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    instance: Option<u64>,
    position: [f32; 3],
    rotation: [f32; 4],
    scale: [f32; 3],
    color: [f32; 3],
    alpha: f32,
    visible: bool,
    wireframe: bool,
}

impl<'a> ObjectState<'a> {
    fn of(ShownObject { object, instance, .. }: &'a ShownObject) -> Self {
        Self {
            name: &object.name,
            instance: instance.map(InstanceId::to_bits),
            position: object.pose.position.into(),
            rotation: object.pose.rotation.into(),
            scale: object.pose.scale.into(),
            color: object.color.into(),
            alpha: object.alpha,
            visible: object.visible,
            wireframe: object.wireframe,
        }
    }
}
