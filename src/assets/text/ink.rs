//! Fills a glyph's outline.

use ab_glyph_rasterizer::{Rasterizer, point};
use glam::{Vec2, vec2};
use skrifa::instance::Size;
use skrifa::outline::pen::{ControlBoundsPen, PathElement};
use skrifa::raw::TableProvider;
use skrifa::raw::tables::glyf;
use skrifa::{FontRef, GlyphId, OutlineGlyph, OutlineGlyphCollection};

use crate::assets::image::Image;
use crate::error::Result;
use crate::limits::{Budget, Deadline};

/// As many as `skrifa` takes.
const MAX_COMPONENTS: usize = 2048;

pub(super) struct Damaged;

/// Whether a TrueType glyph has no points, or else is damaged in a way that `skrifa` does not survive. That
/// does not count empty components, and may panic on a glyph of no points that has padding.
fn is_blank(font: &FontRef, id: GlyphId) -> Result<bool, Damaged> {
    let (Ok(places), Ok(glyphs)) = (font.loca(None), font.glyf()) else { return Ok(false) };
    let (mut pending, mut components, mut points) = (vec![id], 0, 0);
    while let Some(id) = pending.pop() {
        match places.get_glyf(id, &glyphs).map_err(|_| Damaged)? {
            Some(glyf::Glyph::Simple(glyph)) => points += glyph.num_points(),
            Some(glyf::Glyph::Composite(glyph)) => {
                for (id, _) in glyph.component_glyphs_and_flags() {
                    components += 1;
                    if components > MAX_COMPONENTS {
                        return Err(Damaged);
                    }
                    pending.push(id.into());
                }
            }
            None => {}
        }
    }
    Ok(points == 0)
}

/// A glyph in its place, in the font's units.
pub(super) struct Glyph<'a> {
    outline: OutlineGlyph<'a>,
    origin: Vec2,
    pub low: Vec2,
    pub high: Vec2,
}

impl<'a> Glyph<'a> {
    /// `None` for one with nothing to draw.
    pub fn new(
        font: &FontRef,
        outlines: &OutlineGlyphCollection<'a>,
        id: GlyphId,
        origin: Vec2,
    ) -> Result<Option<Self>, Damaged> {
        if is_blank(font, id)? {
            return Ok(None);
        }
        let (outline, mut pen) = (outlines.get(id).ok_or(Damaged)?, ControlBoundsPen::new());
        outline.draw(Size::unscaled(), &mut pen).map_err(|_| Damaged)?;
        Ok(pen.bounding_box().map(|bounds| {
            let (low, high) = (vec2(bounds.x_min, bounds.y_min), vec2(bounds.x_max, bounds.y_max));
            Glyph { outline, origin, low: origin + low, high: origin + high }
        }))
    }

    /// Adds its coverage to the image's alpha. `to_pixels` turns y over.
    pub fn fill(
        &self,
        image: &mut Image,
        to_pixels: impl Fn(Vec2) -> Vec2,
        budget: &Budget,
        deadline: &Deadline,
    ) -> Result<()> {
        // The rasteriser carries what passes one edge over to the other, so it gets room to spare.
        let corner = to_pixels(vec2(self.low.x, self.high.y)).floor() - 1.0;
        let size = (to_pixels(vec2(self.high.x, self.low.y)).ceil() + 1.0 - corner).as_usizevec2();
        let _while_filling = budget.lease(size.x * size.y * size_of::<f32>(), "the text")?;
        let (mut path, mut rasterizer) = (Vec::new(), Rasterizer::new(size.x, size.y));
        self.outline.draw(Size::unscaled(), &mut path).ok();
        let at = |x, y| {
            let place = to_pixels(self.origin + vec2(x, y)) - corner;
            point(place.x, place.y)
        };
        let (mut first, mut last) = (point(0.0, 0.0), point(0.0, 0.0));
        for element in path {
            deadline.check()?;
            let from = last;
            match element {
                PathElement::MoveTo { x, y } => (first, last) = (at(x, y), at(x, y)),
                PathElement::LineTo { x, y } => {
                    last = at(x, y);
                    rasterizer.draw_line(from, last);
                }
                PathElement::QuadTo { cx0, cy0, x, y } => {
                    last = at(x, y);
                    rasterizer.draw_quad(from, at(cx0, cy0), last);
                }
                PathElement::CurveTo { cx0, cy0, cx1, cy1, x, y } => {
                    last = at(x, y);
                    rasterizer.draw_cubic(from, at(cx0, cy0), at(cx1, cy1), last);
                }
                PathElement::Close => {
                    last = first;
                    rasterizer.draw_line(from, last);
                }
            }
        }
        let (mut pixels, corner) = (image.pixels_mut(), corner.as_ivec2());
        rasterizer.for_each_pixel_2d(|x, y, coverage| {
            let (x, y) = (x.wrapping_add_signed(corner.x), y.wrapping_add_signed(corner.y));
            if let Some(pixel) = pixels.get_pixel_mut_checked(x, y) {
                pixel[3] = pixel[3].saturating_add((coverage * 255.0 + 0.5) as u8);
            }
        });
        Ok(())
    }
}
