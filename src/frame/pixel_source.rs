//! The part of a `pixel`'s WGSL that joins its program to a `pixel.wgsl`: the renderer's, or a draw list's.

use crate::kernel::wgsl::Shader;
use crate::particles::{AttributeType, Column, FRAGMENT_ALPHA, FRAGMENT_COLOR};

/// The columns that a shader reads of its particle, in the order in which their places follow its words.
pub(crate) fn particle_columns(shader: &Shader) -> impl Iterator<Item = Column> {
    shader.columns().iter().copied().filter(|column| column.fragment_field().is_none())
}

fn part_of_f(column: Column) -> Option<String> {
    column.fragment_field().map(|(name, ty, part)| match ty {
        AttributeType::Vector => format!("f.{name}[{part}]"),
        _ => format!("f.{name}"),
    })
}

pub(crate) fn pixel_source(shader: &Shader) -> String {
    // The particle's columns sort before those of `f`.
    let reads = shader.columns().iter().enumerate().map(|(slot, &column)| match part_of_f(column) {
        Some(part) => format!("slots[{slot}] = bitcast<u32>({part});\n"),
        None => format!("slots[{slot}] = column_word({slot}u, row);\n"),
    });
    let results = FRAGMENT_COLOR.into_iter().chain([FRAGMENT_ALPHA]).filter_map(|column| {
        let slot = shader.columns().iter().position(|&other| other == column);
        slot.map(|slot| format!("bitcast<f32>((*slots)[{slot}])")).or_else(|| part_of_f(column))
    });
    format!(
        "{}
const HAS_LOOPS = {};
const MAY_GIVE_UP = {};
const FIRST_COLUMN = {}u;
fn read_slots(f: Fragment, row: u32) -> array<u32, SLOTS> {{\nvar slots: array<u32, SLOTS>;\n{}return slots;\n}}
fn result_of(f: Fragment, slots: ptr<function, array<u32, SLOTS>>) -> vec4f {{ return vec4f({}); }}",
        shader.source,
        shader.has_loops,
        shader.may_give_up,
        shader.uniforms() + 1,
        reads.collect::<String>(),
        results.collect::<Vec<_>>().join(", "),
    )
}
