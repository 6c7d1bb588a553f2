//! The edits that give a curve new keys. Those that have not changed stay as they were written.

use glam::Vec3;

use super::editor::{Editor, Fields, Obstacle, Rewritten, components, quote_in};
use super::literal;
use crate::effect::{Curve, CurveKey};
use crate::math::color::parse_hex;
use crate::syntax::{Edit, Item, Phrase};

/// The colour of `"#f80"`, `rgb("#f80")` or either of those times a number.
fn hex_color(phrase: Phrase<'_>) -> Option<Vec3> {
    let (phrase, factor) = phrase.product().unwrap_or((phrase, 1.0));
    let hex = match phrase.arguments_of("rgb").as_deref() {
        Some(&[hex]) => hex,
        _ => phrase,
    };
    Some(parse_hex(&hex.string()?)? * factor as f32)
}

struct Keys<'a> {
    editor: &'a mut Editor,
    new: &'a Curve,
    /// Whether the keys are written with their times, and whether they will be.
    had_times: bool,
    has_times: bool,
    quote: char,
}

impl Keys<'_> {
    fn change(&mut self, written: Phrase<'_>, old: &CurveKey, new: &CurveKey) -> Rewritten {
        let mut value = written;
        if self.had_times && old != new {
            let [time, own] = Fields::of(written)?.exactly()?;
            self.editor.number(time, old.time, new.time)?;
            value = own;
        } else if self.has_times && !self.had_times {
            self.editor.insert(written.range().start, format!("{{ {}, ", new.time));
            self.editor.insert(written.range().end, " }".into());
        }
        let colors @ [old_color, new_color] = [old, new].map(|key| key.value.as_vec3());
        match self.new.is_color {
            false => self.editor.number(value, old.value.x, new.value.x),
            true if components(value).is_some() => self.editor.vector(value, old_color, new_color),
            true => {
                self.editor.change(value, hex_color(value), colors, literal::color(new_color, self.quote))
            }
        }
    }

    /// What goes between two keys: a new line, if `neighbour` has one to itself.
    fn separator(neighbour: Phrase<'_>) -> String {
        neighbour.indentation().map_or(", ".into(), |indentation| format!(",\n{indentation}"))
    }

    fn add_before(&mut self, next: Phrase<'_>, key: &CurveKey) {
        let text = literal::key(self.new, key, self.has_times, self.quote) + &Self::separator(next);
        self.editor.insert(next.range().start, text);
    }

    fn add_after(&mut self, last: Phrase<'_>, text: &str) {
        self.editor.insert(last.range().end, Self::separator(last) + text);
    }

    /// It goes with its comma and the blanks before it, and leaves any comment.
    fn remove(&mut self, item: &Item<'_>) {
        let range = item.value.range();
        let ranges = std::iter::once(range.start - item.value.blanks_before()..range.end)
            .chain(item.separator.clone());
        self.editor.edits.extend(ranges.map(|range| Edit { range, text: String::new() }));
    }
}

pub(super) fn rewrite_curve(editor: &mut Editor, call: Phrase<'_>, old: &Curve, new: &Curve) -> Rewritten {
    let Some(&[table]) = call.arguments_of("curve").as_deref() else { return Err(Obstacle::computed(call)) };
    let fields = Fields::of(table)?;
    let items = fields.listed();
    let had_times = items.iter().any(|item| item.value.fields().is_some());
    // Keys that are all named pairs would be taken for plain ones.
    let is_plain = |item: &&Item<'_>| {
        item.value.number().is_some() || hex_color(item.value).is_some() || components(item.value).is_some()
    };
    if items.len() != old.keys.len() || !(had_times || items.iter().any(is_plain)) {
        return Err(Obstacle::computed(call));
    }
    let has_times = had_times || !new.is_evenly_spread();
    let mut keys = Keys { editor, new, had_times, has_times, quote: quote_in(table) };

    // Keys are added or removed in one place: before the last of those that are as they were.
    let (shared, pairs) = (items.len().min(new.keys.len()), old.keys.iter().rev().zip(new.keys.iter().rev()));
    let tail =
        pairs.take_while(|(old, new)| old.value == new.value && (!had_times || old.time == new.time)).count();
    let (head, old_tail, new_tail) = (shared - tail, items.len() - tail, new.keys.len() - tail);
    for (at, item) in items[..head].iter().enumerate() {
        keys.change(item.value, &old.keys[at], &new.keys[at])?;
    }
    items[head..old_tail].iter().for_each(|item| keys.remove(item));
    for key in new.keys[head..new_tail].iter().filter(|_| tail > 0) {
        keys.add_before(items[old_tail].value, key);
    }
    for at in 0..tail {
        keys.change(items[old_tail + at].value, &old.keys[old_tail + at], &new.keys[new_tail + at])?;
    }
    let last = items[if tail > 0 { items.len() } else { head } - 1].value;
    let is_cut_short = tail == 0 && head < items.len() && items[items.len() - 1].separator.is_none();
    if is_cut_short && fields.find("smooth").is_none_or(|flag| flag.range().end < last.range().start) {
        keys.editor
            .edits
            .extend(items[head - 1].separator.clone().map(|range| Edit { range, text: String::new() }));
    }
    for key in new.keys[head..new_tail].iter().filter(|_| tail == 0) {
        keys.add_after(last, &literal::key(new, key, has_times, keys.quote));
    }
    match fields.find("smooth") {
        Some(flag) => keys.editor.flag(flag, old.is_smooth, new.is_smooth)?,
        None if old.is_smooth => return Err(Obstacle::computed(call)),
        None if new.is_smooth => keys.add_after(last, "smooth = true"),
        None => {}
    }
    Ok(())
}
