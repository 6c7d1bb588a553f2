//! The particles as a binary PLY point cloud.

use std::io::{self, Write};

use glam::Vec3;

use crate::export::table::{Column, columns, rows_by_id};
use crate::live::Effect;
use crate::math::color::linear_to_srgb;
use crate::particles::AttributeId;
use crate::runtime::Particles;

/// What every point cloud reader looks for, then what identifies a particle.
/// PLY has no 64-bit integer; a double holds an id exactly.
const LEADING: [(&str, &str); 11] = [
    ("float", "x"),
    ("float", "y"),
    ("float", "z"),
    ("uchar", "red"),
    ("uchar", "green"),
    ("uchar", "blue"),
    ("uint", "emitter"),
    ("uint", "kind"),
    ("double", "id"),
    ("float", "age"),
    ("uint", "leg"),
];

pub(super) fn write(effect: &Effect, out: &mut impl Write) -> io::Result<()> {
    let columns = columns(effect, &LEADING.map(|(_, name)| name), as_identifier);
    write_header(effect, &columns, out)?;
    for (emitter_number, emitter) in effect.emitters().enumerate() {
        let pools: Vec<_> = emitter.pools().collect();
        let placed: Vec<_> = pools.iter().map(Particles::placed_columns).collect();
        let read = |kind: usize| {
            let (pool, shown) = (&pools[kind], pools[kind].showing(&placed[kind]));
            let values: Vec<_> = columns.iter().map(|column| column.values(&emitter, &shown)).collect();
            (values, pool.space().to_affine(), pool.positions(), pool.components::<3>(AttributeId::COLOR))
        };
        let contents: Vec<_> = (0..pools.len()).map(read).collect();
        for (kind, index) in rows_by_id(&pools) {
            let (pool, (values, space, positions, colors)) = (&pools[kind], &contents[kind]);
            let world = space.transform_point3(Vec3::from(positions.map(|values| values.get(index))));
            out.write_all(world.to_array().map(f32::to_le_bytes).as_flattened())?;
            out.write_all(&colors.map(|values| (linear_to_srgb(values.get(index)) * 255.0).round() as u8))?;
            out.write_all(&(emitter_number as u32).to_le_bytes())?;
            out.write_all(&(kind as u32).to_le_bytes())?;
            out.write_all(&(pool.id(index) as f64).to_le_bytes())?;
            out.write_all(&pool.age(index).to_le_bytes())?;
            out.write_all(&pool.leg(index).to_le_bytes())?;
            for values in values {
                let value = values.map_or(0.0, |values| values.get(index));
                // Which NaN a sum of two gives is up to the back end.
                out.write_all(&if value.is_nan() { f32::NAN } else { value }.to_le_bytes())?;
            }
        }
    }
    Ok(())
}

fn write_header(effect: &Effect, columns: &[Column], out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "ply\nformat binary_little_endian 1.0\ncomment time {}", effect.time())?;
    let mut count = 0;
    for (emitter_number, emitter) in effect.emitters().enumerate() {
        writeln!(out, "comment emitter {emitter_number} {}", as_comment(emitter.name()))?;
        if let Some(instance) = emitter.instance() {
            writeln!(out, "comment instance {emitter_number} {}", instance.to_bits())?;
        }
        for (kind, pool) in emitter.pools().enumerate() {
            writeln!(out, "comment kind {emitter_number} {kind} {}", as_comment(pool.kind()))?;
            count += pool.len();
        }
    }
    writeln!(out, "element vertex {count}")?;
    for (of_type, name) in LEADING.into_iter().chain(columns.iter().map(|column| ("float", &*column.heading)))
    {
        writeln!(out, "property {of_type} {name}")?;
    }
    writeln!(out, "end_header")
}

/// A header is lines of ASCII, and some readers end it at the first `end_header` anywhere.
fn as_comment(name: &str) -> String {
    name.escape_default().to_string().replace("end_header", "end\\u{5f}header")
}

fn as_identifier(name: &str) -> String {
    let spell =
        |c: char| if c.is_ascii_alphanumeric() || c == '_' { c.into() } else { format!("u{:04x}", c as u32) };
    let spelled = name.chars().map(spell).collect::<String>().replace("end_header", "end__header");
    if spelled.starts_with(|c: char| !c.is_ascii_digit()) { spelled } else { format!("_{spelled}") }
}
