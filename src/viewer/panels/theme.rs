//! The panels' colours, spacing and shared pieces.

use kiss3d::egui::{
    Align, Align2, Area, Button, CollapsingHeader, Color32, Context, CornerRadius, FontId, Frame, Id, Key,
    Label, Layout, Pos2, Rect, Response, RichText, ScrollArea, Shadow, Stroke, TextStyle, Theme, Ui,
    WidgetText, vec2,
};

pub const GAP: f32 = 10.0;
pub const ROW: f32 = 20.0;
/// Lists stop here, so that a script of thousands of emitters does not slow the window.
pub const MOST_ROWS: usize = 60;
const PADDING: f32 = 12.0;

pub const TEXT: Color32 = Color32::from_rgb(222, 226, 235);
pub const FAINT: Color32 = Color32::from_rgb(139, 147, 165);
pub const ACCENT: Color32 = Color32::from_rgb(110, 190, 255);
pub const GOOD: Color32 = Color32::from_rgb(120, 214, 160);
pub const WARNING: Color32 = Color32::from_rgb(244, 191, 96);
pub const ERROR: Color32 = Color32::from_rgb(255, 122, 122);
pub const CONTROL: Color32 = Color32::from_rgb(42, 47, 61);
pub const CHOSEN: Color32 = Color32::from_rgb(44, 100, 152);
pub const WELL: Color32 = Color32::from_rgb(10, 11, 16);
const CARD: Color32 = Color32::from_rgb(18, 20, 28);
pub const EDGE: Color32 = Color32::from_rgb(44, 49, 63);

pub fn apply(context: &Context) {
    context.set_theme(Theme::Dark);
    context.global_style_mut(|style| {
        style.text_styles.extend([
            (TextStyle::Small, FontId::proportional(11.5)),
            (TextStyle::Body, FontId::proportional(13.0)),
            (TextStyle::Button, FontId::proportional(13.0)),
            (TextStyle::Heading, FontId::proportional(17.0)),
            (TextStyle::Monospace, FontId::monospace(12.0)),
        ]);
        style.interaction.selectable_labels = false;
        style.spacing.item_spacing = vec2(7.0, 5.0);
        style.spacing.button_padding = vec2(7.0, 2.0);
        style.spacing.interact_size.y = ROW;
        style.spacing.scroll = kiss3d::egui::style::ScrollStyle {
            bar_width: 5.0,
            floating_allocated_width: 9.0,
            ..Default::default()
        };
        style.spacing.slider_rail_height = 4.0;

        let visuals = &mut style.visuals;
        visuals.window_fill = Color32::from_rgb(24, 27, 37);
        visuals.window_stroke = Stroke::new(1.0, EDGE);
        visuals.popup_shadow = Shadow::NONE;
        visuals.extreme_bg_color = WELL;
        visuals.selection.bg_fill = CHOSEN;
        visuals.selection.stroke.color = Color32::WHITE;
        visuals.slider_trailing_fill = true;
        visuals.handle_shape = kiss3d::egui::style::HandleShape::Rect { aspect_ratio: 0.45 };
        visuals.indent_has_left_vline = false;
        let widgets = &mut visuals.widgets;
        widgets.noninteractive.fg_stroke.color = TEXT;
        widgets.noninteractive.bg_stroke.color = EDGE;
        let lit = Color32::from_rgb(60, 68, 88);
        let states = [&mut widgets.inactive, &mut widgets.open, &mut widgets.hovered, &mut widgets.active];
        for (state, fill) in states.into_iter().zip([CONTROL, CONTROL, lit, lit]) {
            (state.bg_fill, state.weak_bg_fill, state.bg_stroke) = (fill, fill, Stroke::NONE);
            (state.corner_radius, state.expansion) = (CornerRadius::same(4), 0.0);
            state.fg_stroke = Stroke::new(1.0, TEXT);
        }
    });
}

/// A card `width` across, with its `corner` at `place`. Returns what it covers.
pub fn card(
    context: &Context,
    name: &str,
    (corner, place): (Align2, Pos2),
    width: f32,
    add: impl FnOnce(&mut Ui),
) -> Rect {
    let frame = Frame::new().fill(CARD).stroke(Stroke::new(1.0, EDGE)).corner_radius(8).shadow(Shadow::NONE);
    let area = Area::new(Id::new(name)).pivot(corner).fixed_pos(place).constrain(false).fade_in(false);
    let shown = area.show(context, |ui| {
        frame.inner_margin(vec2(PADDING, PADDING - 3.0)).show(ui, |ui| {
            ui.set_width((width - 2.0 * PADDING - 2.0).max(ROW));
            add(ui);
        });
    });
    shown.response.rect
}

/// Scrolls once the card would reach below `bottom`.
pub fn scrolling(ui: &Ui, bottom: f32) -> ScrollArea {
    within((bottom - ui.cursor().top() - PADDING).max(ROW))
}

pub fn within(height: f32) -> ScrollArea {
    ScrollArea::vertical().max_height(height).min_scrolled_height(height).auto_shrink([false, true])
}

pub fn section(ui: &mut Ui, title: &str, note: Option<RichText>, is_open: bool, add: impl FnOnce(&mut Ui)) {
    ui.separator();
    let heading = RichText::new(title.to_uppercase()).small().color(FAINT).extra_letter_spacing(1.0);
    let header =
        CollapsingHeader::new(heading).default_open(is_open).show_unindented(ui, add).header_response.rect;
    if let Some(note) = note {
        let line = Rect::from_x_y_ranges(header.right()..=ui.max_rect().right(), header.y_range());
        let layout = Layout::right_to_left(Align::Center);
        ui.new_child(kiss3d::egui::UiBuilder::new().max_rect(line).layout(layout)).label(note.small());
    }
}

/// A sunken box for a script's text, as wide as there is room.
pub fn well(ui: &mut Ui, add: impl FnOnce(&mut Ui)) {
    Frame::new().fill(WELL).corner_radius(4).inner_margin(8).show(ui, |ui| {
        ui.set_width(ui.available_width());
        add(ui);
    });
}

pub fn faint(text: impl Into<String>) -> RichText {
    RichText::new(text).color(FAINT)
}

/// Text in a column of its own, cut short if it does not fit.
pub fn cell(ui: &mut Ui, width: f32, text: impl Into<WidgetText>) -> Response {
    let label = |ui: &mut Ui| {
        ui.set_min_width(width);
        ui.add(Label::new(text).truncate())
    };
    ui.allocate_ui_with_layout(
        vec2(width, ui.spacing().interact_size.y),
        Layout::left_to_right(Align::Center),
        label,
    )
    .inner
}

pub fn at_right<R>(ui: &mut Ui, add: impl FnOnce(&mut Ui) -> R) -> R {
    ui.with_layout(Layout::right_to_left(Align::Center), add).inner
}

/// A button that shows its frame only under the pointer. Returns whether it was clicked.
pub fn icon(ui: &mut Ui, glyph: &str, tip: &str) -> bool {
    let button =
        Button::new(RichText::new(glyph).size(14.0)).frame_when_inactive(false).min_size(vec2(26.0, 22.0));
    ui.add(button).on_hover_text(tip).clicked()
}

/// The button that a card most expects.
pub fn main_button(text: impl Into<RichText>) -> Button<'static> {
    Button::new(text.into().color(Color32::WHITE)).fill(CHOSEN)
}

/// 1234567 as "1,234,567".
pub fn grouped(number: u64) -> String {
    indicatif::HumanCount(number).to_string()
}

pub fn more(ui: &mut Ui, rows: usize) {
    if rows > MOST_ROWS {
        ui.label(faint(format!("and {} more", rows - MOST_ROWS)).small());
    }
}

/// Whether Escape was pressed in this frame or just before. egui takes up a number field's text a
/// frame after Escape has left it.
pub fn was_escaped(ui: &Ui) -> bool {
    let (id, frame) = (Id::new("escaped at"), ui.ctx().cumulative_pass_nr());
    if ui.input(|input| input.key_pressed(Key::Escape)) {
        ui.data_mut(|data| data.insert_temp(id, frame));
    }
    ui.data(|data| data.get_temp::<u64>(id)).is_some_and(|at| frame <= at + 1)
}
