//! From characters to placed glyphs: direction, kerning, ligatures and accents.

use std::ops::Range;

use glam::{Vec2, ivec2};
use harfrust::{Direction, ShapeOptions, ShaperData, UnicodeBuffer};
use skrifa::{FontRef, GlyphId};
use unicode_bidi::BidiInfo;
use unicode_script::{Script, UnicodeScript};

/// In the font's units.
#[derive(Default)]
pub(super) struct Line {
    pub glyphs: Vec<(GlyphId, Vec2)>,
    pub width: f32,
}

pub(super) struct Typesetter<'a> {
    font: &'a FontRef<'a>,
    data: ShaperData,
    /// Each once, in the order met.
    pub missing: Vec<char>,
}

impl<'a> Typesetter<'a> {
    pub fn new(font: &'a FontRef<'a>) -> Self {
        Self { font, data: ShaperData::new(font), missing: Vec::new() }
    }

    pub fn set(&mut self, text: &str) -> Line {
        let (bidi, mut line) = (BidiInfo::new(text, None), Line::default());
        for paragraph in &bidi.paragraphs {
            let (levels, runs) = bidi.visual_runs(paragraph, paragraph.range.clone());
            for run in runs {
                let (mut pieces, mut direction) = (by_script(text, run.clone()), Direction::LeftToRight);
                if levels[run.start].is_rtl() {
                    pieces.reverse();
                    direction = Direction::RightToLeft;
                }
                pieces.into_iter().for_each(|piece| self.shape(&text[piece], direction, &mut line));
            }
        }
        line
    }

    fn shape(&mut self, text: &str, direction: Direction, line: &mut Line) {
        let mut buffer = UnicodeBuffer::new();
        buffer.push_str(text);
        buffer.set_direction(direction);
        buffer.set_cluster_level(harfrust::BufferClusterLevel::Characters);
        buffer.guess_segment_properties();
        let shaped = self.data.shaper(self.font).build().shape(buffer, ShapeOptions::new());
        for (info, place) in shaped.glyph_infos().iter().zip(shaped.glyph_positions()) {
            let id = GlyphId::new(info.glyph_id);
            if id == GlyphId::NOTDEF
                && let Some(character) =
                    text.get(info.cluster as usize..).and_then(|rest| rest.chars().next())
                && !self.missing.contains(&character)
            {
                self.missing.push(character);
            }
            line.glyphs.push((id, ivec2(place.x_offset, place.y_offset).as_vec2() + Vec2::X * line.width));
            line.width += place.x_advance as f32;
        }
    }
}

/// A font has rules for each script, and the shaper takes one script at a time.
fn by_script(text: &str, run: Range<usize>) -> Vec<Range<usize>> {
    let (mut pieces, mut start, mut present) = (Vec::new(), run.start, None);
    for (at, character) in text[run.clone()].char_indices() {
        let script = character.script();
        if !matches!(script, Script::Common | Script::Inherited | Script::Unknown)
            && present.replace(script).is_some_and(|before| before != script)
        {
            pieces.push(start..run.start + at);
            start = run.start + at;
        }
    }
    pieces.push(start..run.end);
    pieces
}
