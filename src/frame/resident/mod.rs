//! The part of a frame that is packed on a graphics device, from pools that are there.
//!
//! The shaders here write the same records as `sprites`, `trails` and `meshes`, and tests hold their pictures together.
//! `arrange_there` sorts those, with the frame's other records among them. Ribbons, links and meshes that go among the quads
//! are packed by the CPU, which reads their pools back.

use std::sync::Arc;

use super::bands::{self, Band, MAX_POINTS, POINT_WORDS, TOO_MANY_POINTS};
use super::looks_there::{columns, kernel};
use super::meshes::{Instance, MeshMaterial, Meshes, Surface};
use super::paths::Detail;
use super::quads::{Features, QuadMaterial};
use super::shown::Shown;
use super::{sprites, style, trails};
use crate::device::{Array, Device, Kernel, Runs};
use crate::effect::{Blend, Sprite, SpriteSource, TrailStyle, Width};
use crate::error::Result;
use crate::particles::{Column, Pool};
use crate::runtime::Particles;

/// The most records in one piece. At 64 bytes each, that is half of what any device can bind.
pub(crate) const PIECE_RECORDS: usize = 1 << 20;
pub(crate) const INSTANCE_WORDS: usize = size_of::<Instance>() / 4;

const RECORDS: &str = include_str!("records.wgsl");

/// Records with one material.
pub(crate) struct Piece<M> {
    pub array: Arc<Array>,
    pub count: usize,
    pub material: M,
    /// It is empty unless they are to be sorted.
    pub(super) ranks: Array,
}

#[derive(Default)]
pub(crate) struct Resident {
    pub quads: Vec<Piece<QuadMaterial>>,
    pub solid: Vec<Piece<MeshMaterial>>,
    pub blended: Vec<Piece<MeshMaterial>>,
    /// The points of bands, which follow the frame's own.
    pub points: Vec<Array>,
    /// No rank of the frame is above this.
    pub(super) last_rank: u32,
}

/// A pool that waits until the frame's other records have been packed.
pub(super) struct Job<'a> {
    pub shown: Shown<'a>,
    /// What a rank is more than the low bits of its id.
    pub rank_offset: u32,
    pub mesh: Option<MeshMaterial>,
    /// The places of the `pixel`s of its sprites, its trails and those that drain.
    pub pixels: [Option<usize>; 3],
}

/// What a frame's records have in common.
#[derive(Clone, Copy)]
pub(super) struct Format {
    pub stride: usize,
    pub is_sorted: bool,
    pub detail: Detail,
    pub own_points: usize,
}

/// Whether a pool can be drawn from its device.
pub(super) fn can_stay(pool: &Particles) -> bool {
    let (look, mut own) =
        (pool.look(), [Some(*pool).filter(|pool| !pool.is_empty()), pool.draining()].into_iter().flatten());
    let goes_among_quads = look.mesh.is_some() && Meshes::go_among_quads(look.blend);
    own.all(|pool| pool.resident().is_some())
        && look.ribbon.is_none()
        && look.links.is_none()
        && !goes_among_quads
}

/// Runs a kernel that calls `begin_record`, `put_words` and `end_record`.
struct Packer<'a> {
    pool: &'a Pool,
    columns: Vec<Column>,
    kernel: Kernel,
    stride: usize,
    is_ranked: bool,
}

impl Packer<'_> {
    fn device(&self) -> &Device {
        self.pool.device().expect("it can stay")
    }

    fn kernel(&self, [out, ranks]: [&Array; 2], starts: Option<&Runs>, counts: u32) -> Result<Kernel> {
        let none = self.device().array(0)?;
        let kernel = self
            .kernel
            .clone()
            .library(RECORDS)
            .write("out", out)
            .write("ranks", ranks)
            .size("stride", self.stride);
        let kernel = kernel
            .read("starts", starts.map_or(&none, Runs::starts))
            .word("has_starts", starts.is_some().into());
        Ok(kernel.word("is_ranked", self.is_ranked.into()).word("counts", counts))
    }

    /// How many records each row has or, for 2, how many points.
    fn count(&self, counts: u32) -> Result<Runs> {
        let (lengths, none) = (self.device().array(self.pool.len())?, self.device().array(0)?);
        let kernel = self.kernel([&lengths, &none], None, counts)?.size("first_record", 0).size("records", 0);
        self.pool.read_rows(&self.columns, kernel)?;
        Runs::new(&lengths, 0..lengths.len())
    }

    /// Each row has one record, unless they are `counted`.
    fn pack<M: Clone>(&self, counted: Option<&Runs>, material: M, pieces: &mut Vec<Piece<M>>) -> Result<()> {
        let total = counted.map_or(self.pool.len(), Runs::items);
        for first in (0..total).step_by(PIECE_RECORDS) {
            let count = PIECE_RECORDS.min(total - first);
            let (array, ranks) = (
                self.device().array(count * self.stride)?,
                self.device().array(if self.is_ranked { count } else { 0 })?,
            );
            let kernel =
                self.kernel([&array, &ranks], counted, 0)?.size("first_record", first).size("records", count);
            self.pool.read_rows_about(
                if counted.is_some() { 0..self.pool.len() } else { first..first + count },
                &self.columns,
                kernel,
            )?;
            pieces.push(Piece { array: Arc::new(array), count, material: material.clone(), ranks });
        }
        Ok(())
    }
}

impl Job<'_> {
    /// `None` for a pool with no particles.
    fn packer<'a>(&self, pool: &Particles<'a>, body: &'static str, format: Format) -> Option<Packer<'a>> {
        let there = pool.resident().filter(|there| !there.is_empty())?;
        let kernel = kernel(there.device()?, body, pool, self.shown.lag)
            .size("style", self.shown.style)
            .word("rank_offset", self.rank_offset);
        let kernel = kernel.word("alignment", pool.look().align as u32);
        Some(Packer {
            pool: there,
            columns: columns(pool),
            kernel,
            stride: format.stride,
            is_ranked: format.is_sorted,
        })
    }
}

impl Resident {
    pub(super) fn add(&mut self, job: &Job, format: Format) -> Result<()> {
        let (shown, look) = (&job.shown, job.shown.pool.look());
        job.mesh.iter().try_for_each(|material| self.add_meshes(job, material, format))?;
        if let Some(trail) = look.trail.as_ref().filter(|_| shown.record_style().is_some()) {
            let pools = [Some(shown.pool), shown.pool.draining()].into_iter().zip([false, true]);
            pools
                .filter_map(|(pool, is_draining)| Some((pool?, is_draining)))
                .try_for_each(|pool| self.add_trails(job, pool, trail, format))?;
        }
        look.sprite
            .iter()
            .filter(|_| shown.record_style().is_some())
            .try_for_each(|sprite| self.add_sprites(job, sprite, format))
    }

    fn add_sprites(&mut self, job: &Job, sprite: &Sprite, format: Format) -> Result<()> {
        let pool = &job.shown.pool;
        let Some(mut packer) = job.packer(pool, include_str!("sprite.wgsl"), format) else { return Ok(()) };
        let kernel = packer
            .kernel
            .word("cells", sprites::cell_count(style::cells(sprite)))
            .word("loops", sprite.flipbook.loops.into());
        let kernel = kernel
            .word("blends", sprite.flipbook.blends.into())
            .word("is_smoke", matches!(sprite.source, SpriteSource::Smoke).into());
        packer.kernel = kernel.word("turns", (sprites::stride(pool) > super::SHORT).into());
        packer.pack(
            None,
            QuadMaterial { pixel: job.pixels[0], ..sprites::material(pool.look(), sprite) },
            &mut self.quads,
        )
    }

    fn add_meshes(&mut self, job: &Job, material: &MeshMaterial, format: Format) -> Result<()> {
        let pool = &job.shown.pool;
        let solid = MeshMaterial { surface: Surface::Solid, order: 0, ..material.clone() };
        for (is_solid, material, pieces) in
            [(true, solid, &mut self.solid), (false, material.clone(), &mut self.blended)]
        {
            let format = Format { stride: INSTANCE_WORDS, is_sorted: !is_solid, ..format };
            let Some(mut packer) = job.packer(pool, include_str!("mesh.wgsl"), format) else { continue };
            let kernel = packer
                .kernel
                .word("is_solid", is_solid.into())
                .word("can_be_solid", (pool.look().blend == Blend::Alpha).into());
            packer.kernel = kernel
                .word("has_pixel", material.pixel.is_some().into())
                .word("is_patchy", material.is_partly_translucent().into());
            packer.pack(Some(&packer.count(1)?), material, pieces)?;
        }
        Ok(())
    }

    fn add_trails(
        &mut self,
        job: &Job,
        (pool, is_draining): (Particles, bool),
        trail: &TrailStyle,
        format: Format,
    ) -> Result<()> {
        let (strand, look) = (&*trail.strand, pool.look());
        let (Some(mut packer), Some(ring)) = (job.packer(&pool, "pack_trail(i);", format), pool.trail_ring())
        else {
            return Ok(());
        };
        let (device, samples) = (packer.device().clone(), format.detail.used(ring.history.iter()));
        packer
            .columns
            .extend(ring.cuts.into_iter().chain(samples.iter().flat_map(|(_, (_, columns))| *columns)));
        let widths = if let Width::Curve(widths) = &strand.width { &widths.0[..] } else { &[] };
        let colors = strand.color.as_ref().map_or(&[][..], |colors| &colors.0);
        let places = samples.iter().flat_map(|(place, (ago, _))| [*place as u32, ago.to_bits()]);
        let profiles =
            [&Vec::from_iter(places), bytemuck::cast_slice(widths), bytemuck::cast_slice(colors)].concat();
        let (shape, is_plain) = (trails::Shape::of(strand), trails::plain_width(strand).is_some());

        let kernel =
            packer.kernel.library(include_str!("trail.wgsl")).read("profiles", &device.upload(&profiles)?);
        let kernel =
            kernel.size("samples", samples.len()).size("widths", widths.len()).size("colors", colors.len());
        let kernel = kernel
            .size("ring", ring.history.len())
            .size("newest", ring.newest)
            .size("most_pieces", format.detail.pieces);
        let kernel = kernel
            .number("seconds", trail.seconds)
            .number("widest", shape.widest)
            .number("shortest", shape.shortest);
        let kernel = kernel
            .number("segments", shape.segments)
            .word("tapers", shape.tapers.into())
            .word("is_plain", is_plain.into());
        let kernel =
            kernel.word("is_draining", is_draining.into()).word("has_pixel", strand.pixel.is_some().into());
        let kernel = kernel
            .number("tile", strand.tile.unwrap_or(0.0))
            .word("flags", Band::new(job.shown.style as u16, strand).flags);
        let first_point =
            format.own_points + self.points.iter().map(|points| points.len() / POINT_WORDS).sum::<usize>();
        let with_points = |points: &Array, starts: &Array| {
            kernel
                .clone()
                .write("points", points)
                .read("point_starts", starts)
                .size("first_point", first_point)
        };

        packer.kernel = with_points(&device.array(0)?, &device.array(0)?);
        let segments = packer.count(1)?;
        if is_plain {
            return packer.pack(
                Some(&segments),
                QuadMaterial { features: Features::TRAILS, ..QuadMaterial::of(look) },
                &mut self.quads,
            );
        }
        let corners = packer.count(2)?;
        let count = corners.items();
        if first_point + count > MAX_POINTS {
            job.shown.warn(TOO_MANY_POINTS);
            return Ok(());
        }
        let points = device.array(count * POINT_WORDS)?;
        packer.kernel = with_points(&points, corners.starts());
        self.points.push(points);
        let material =
            QuadMaterial { pixel: job.pixels[1 + usize::from(is_draining)], ..bands::material(look, strand) };
        packer.pack(Some(&segments), material, &mut self.quads)
    }

    /// The device that its arrays are on, if it has any.
    pub fn device(&self) -> Option<&Device> {
        let meshes = self.solid.iter().chain(&self.blended).map(|piece| &piece.array);
        self.quads.iter().map(|piece| &piece.array).chain(meshes).next().map(|array| array.device())
    }
}
