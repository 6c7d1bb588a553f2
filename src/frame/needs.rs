//! The most that a capture will write, worked out before it takes any memory for that.

use super::bands::{MAX_POINTS, POINT_WORDS};
use super::links::Linked;
use super::meshes::{Instance, Meshes};
use super::paths::{Detail, trail_count};
use super::quads::{LONG, Room};
use super::shown::Shown;
use super::{sprites, trails};
use crate::assets::Mesh;
use crate::effect::{Blend, Look};
use crate::runtime::ShownObject;

#[derive(Default)]
pub(super) struct Needs {
    pub quads: Room,
    pub ribbon_members: usize,
    points: usize,
    instances: usize,
}

/// Whether an opaque instance may also be among those that are blended.
fn may_be_in_both_passes(mesh: &Mesh, look: &Look) -> bool {
    look.blend == Blend::Alpha && (look.pixel.is_some() || look.texture.is_some() || mesh.paint().is_some())
}

impl Needs {
    pub fn add_pool(&mut self, shown: &Shown, detail: Detail) {
        let (pool, look, earlier) = (&shown.pool, shown.pool.look(), self.quads);
        let count_if = |is_drawn: bool| if is_drawn { pool.len() } else { 0 };
        let (segments, members) = (detail.most_segments(pool), count_if(look.ribbon.is_some()));
        let overlaid = count_if(look.mesh.is_some() && Meshes::go_among_quads(look.blend));
        self.quads.add(look.blend, sprites::stride(pool), count_if(look.sprite.is_some()));
        self.quads.add(look.blend, LONG, segments + members + overlaid);
        if shown.stays {
            // Its device claims the memory, but the frame's records must have the same form.
            self.quads = self.quads.with_records_of(earlier);
            return;
        }
        let has_bands = look.trail.as_ref().is_some_and(|trail| trails::plain_width(&trail.strand).is_none());
        self.points += members + if has_bands { segments + trail_count(pool) } else { 0 };
        self.ribbon_members += members;
        if let Some(mesh) = &look.mesh {
            self.instances += pool.len() + count_if(may_be_in_both_passes(mesh, look));
        }
    }

    pub fn add_links(&mut self, links: &Linked, pools: &[Shown]) {
        links.make_room(&mut self.quads, pools);
        self.points += links.points();
    }

    pub fn add_object(&mut self, ShownObject { object, .. }: &ShownObject) {
        self.quads.add(object.look.blend, LONG, Meshes::go_among_quads(object.look.blend).into());
        self.instances += 1 + usize::from(may_be_in_both_passes(&object.mesh, &object.look));
    }

    /// Of the records, the points and the instances, with their ranks.
    pub fn bytes(&self) -> usize {
        self.quads.bytes()
            + 4 * POINT_WORDS * self.points.min(MAX_POINTS)
            + (size_of::<Instance>() + 4) * self.instances
    }
}
