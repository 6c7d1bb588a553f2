//! Text as a picture. `layout` chooses and places the glyphs, and `ink` fills their outlines.

mod ink;
mod layout;

use std::panic::{AssertUnwindSafe, catch_unwind};

use glam::{Vec2, vec2};
use skrifa::instance::{LocationRef, Size};
use skrifa::{FontRef, MetadataProvider};

use self::ink::{Damaged, Glyph};
use self::layout::Typesetter;
use super::image::Image;
use crate::error::{Fault, FaultKind, Result};
use crate::limits::{Budget, Deadline, MIB};

pub(crate) const MAX_FONT_BYTES: usize = 64 * MIB;
/// Clear pixels at the left and right, so that a filter finds the edge of the first and last letter.
const MARGIN: f32 = 1.0;

pub(crate) struct Font<'a> {
    tables: FontRef<'a>,
    name: &'a str,
}

fn unreadable(name: &str, cause: &str) -> Fault {
    Fault::new(FaultKind::File, format!("cannot read the font {name}: {cause}"))
}

impl<'a> Font<'a> {
    /// Bold, since thin strokes made of particles are hard to read.
    pub fn default_bytes() -> &'static [u8] {
        dejavu::sans::bold()
    }

    /// Of a collection, it takes the first.
    pub fn new(bytes: &'a [u8], name: &'a str) -> Result<Self> {
        let tables = FontRef::from_index(bytes, 0);
        let font =
            Font { tables: tables.map_err(|_| unreadable(name, "it is not a TTF, OTF or TTC file"))?, name };
        let (ascent, descent) = font.reach();
        if font.tables.outline_glyphs().format().is_none() || ascent <= descent {
            return Err(unreadable(name, "it is damaged, or has no outlines"));
        }
        Ok(font)
    }

    /// The top and bottom of a line, in the font's units.
    fn reach(&self) -> (f32, f32) {
        let metrics = self.tables.metrics(Size::unscaled(), LocationRef::default());
        (metrics.ascent, metrics.descent)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct TextStyle {
    /// In pixels.
    pub line_height: u32,
    /// The share of a short line's spare room that is on its left.
    pub indent: f32,
}

impl Image {
    /// White text on a clear ground, and the characters that the font lacks.
    pub fn of_text(
        text: &str,
        font: &Font,
        style: TextStyle,
        budget: &Budget,
        deadline: &Deadline,
    ) -> Result<(Image, Vec<char>)> {
        // The crates that read fonts panic on a few damaged ones.
        catch_unwind(AssertUnwindSafe(|| Image::typeset(text, font, style, budget, deadline)))
            .unwrap_or_else(|_| Err(unreadable(font.name, "it is damaged")))
    }

    fn typeset(
        text: &str,
        font: &Font,
        style: TextStyle,
        budget: &Budget,
        deadline: &Deadline,
    ) -> Result<(Image, Vec<char>)> {
        let text =
            text.replace("\r\n", "\n").replace(['\r', '\u{2028}', '\u{2029}'], "\n").replace('\t', "    ");
        let mut typesetter = Typesetter::new(&font.tables);
        let lines = text.lines().map(|line| deadline.check().map(|()| typesetter.set(line)));
        let lines = lines.collect::<Result<Vec<_>>>()?;
        let ((ascent, descent), count) = (font.reach(), lines.len().max(1));
        let widest = lines.iter().map(|line| line.width).fold(0.0, f32::max);

        // In the font's units, with y up from the first baseline.
        let (mut low, mut high) =
            (vec2(0.0, ascent - (ascent - descent) * count as f32), vec2(widest, ascent));
        let (outlines, mut glyphs) = (font.tables.outline_glyphs(), Vec::new());
        for (row, line) in lines.iter().enumerate() {
            let start = vec2((widest - line.width) * style.indent, (descent - ascent) * row as f32);
            for &(id, offset) in &line.glyphs {
                deadline.check()?;
                let damaged =
                    |Damaged| unreadable(font.name, &format!("its glyph {} is damaged", id.to_u32()));
                if let Some(glyph) =
                    Glyph::new(&font.tables, &outlines, id, start + offset).map_err(damaged)?
                {
                    (low, high) = (low.min(glyph.low), high.max(glyph.high));
                    glyphs.push(glyph);
                }
            }
        }

        // Accents that stand above the line make the text smaller, and are not cut off.
        let height = style.line_height.saturating_mul(count as u32);
        let scale = height as f32 / (high.y - low.y);
        let width = (((high.x - low.x) * scale).ceil() + 2.0 * MARGIN) as u32;
        let to_pixels = |point: Vec2| vec2((point.x - low.x) * scale + MARGIN, (high.y - point.y) * scale);
        let mut image = Image::clear([width, height], "the text", budget)?;
        for glyph in glyphs {
            glyph.fill(&mut image, to_pixels, budget, deadline)?;
        }
        Ok((image, typesetter.missing))
    }
}
