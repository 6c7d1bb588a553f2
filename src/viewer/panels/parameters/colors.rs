//! Controls for colours, plain and bright.

use glam::Vec3;
use kiss3d::egui::{Color32, DragValue, Ui, vec2};

use super::numbers::{Bounds, marked_field};
use crate::math::color::{from_srgb_bytes, parse_hex, to_hex, to_srgb_bytes};
use crate::viewer::panels::theme::{ROW, was_escaped};

const SWATCH_WIDTH: f32 = 36.0;
const INTENSITY_WIDTH: f32 = 54.0;
const INTENSITY: Bounds = Bounds { min: Some(0.0), max: None, step: None, usual: 1.0 };

/// One that is brighter than white keeps its hue.
pub fn shown(color: Vec3) -> Color32 {
    let [red, green, blue] = to_srgb_bytes(color / color.max_element().max(1.0));
    Color32::from_rgb(red, green, blue)
}

/// A swatch that opens a picker, and its hex form, `width` across in all.
pub fn color(ui: &mut Ui, width: f32, color: &mut Vec3) {
    let (before, mut bytes) = (to_srgb_bytes(*color), to_srgb_bytes(*color));
    ui.spacing_mut().item_spacing.x = 3.0;
    ui.spacing_mut().interact_size.x = SWATCH_WIDTH;
    ui.color_edit_button_srgb(&mut bytes);
    // A number field that cannot be dragged, so that typing a colour works as typing a number does.
    let mut packed = u32::from_be_bytes([0, bytes[0], bytes[1], bytes[2]]);
    let field = DragValue::new(&mut packed).speed(0).range(0..=0xff_ffff).update_while_editing(false);
    let field =
        field.custom_formatter(|packed, _| format!("#{:06x}", packed as u32)).custom_parser(parse_packed);
    let is_typed = ui.add_sized(vec2(width - SWATCH_WIDTH - 3.0, ROW), field).changed();
    if !was_escaped(ui) && is_typed {
        bytes.copy_from_slice(&packed.to_be_bytes()[1..]);
    }
    if bytes != before {
        *color = from_srgb_bytes(bytes);
    }
}

pub fn bright(ui: &mut Ui, width: f32, base: &mut Vec3, intensity: &mut f32) {
    color(ui, width - INTENSITY_WIDTH - 3.0, base);
    // Its shortest decimal form is what the script says.
    let mut number = intensity.to_string().parse().unwrap_or(1.0);
    marked_field(ui, ("× ", INTENSITY_WIDTH), INTENSITY, &mut number)
        .on_hover_text("Intensity. Above 1, it glows");
    *intensity = number.max(0.0) as f32;
}

fn parse_packed(text: &str) -> Option<f64> {
    let color = parse_hex(&format!("#{}", text.trim().trim_start_matches('#')))?;
    u32::from_str_radix(&to_hex(color)[1..], 16).ok().map(f64::from)
}

#[cfg(test)]
mod tests {
    #[test]
    fn colours_are_read_as_people_type_them() {
        let orange = Some(0xff8800.into());
        assert_eq!(
            ["#ff8800", " FF8800", "#f80", "orange"].map(super::parse_packed),
            [orange, orange, orange, None]
        );
    }
}
