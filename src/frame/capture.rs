//! Fills a frame from a running effect.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::bands::Points;
use super::bounds::{Bounds, Survey};
use super::lights::Lights;
use super::links::Links;
use super::meshes::{Instance, MeshMaterial, Meshes};
use super::needs::Needs;
use super::paths::Detail;
use super::pixels::Pixels;
use super::quads::{QuadWriter, Quads, Room};
use super::ranks::Ranks;
use super::resident::{self, Format, Job, Resident};
use super::shown::{self, FRAME, Looks, Shown};
use super::sort::SORTING_BYTES;
use super::style::Style;
use super::{ribbons, sprites, trails};
use crate::effect::{Camera, Part, Place, Scene};
use crate::error::{Fault, Result};
use crate::kernel::Threads;
use crate::limits::{Budget, Lease};
use crate::runtime::{Particles, Runtime, ShownObject};

/// A step's particles and objects, ready to draw. The default is an empty scene.
#[derive(Default)]
pub(crate) struct Frame {
    /// Different for each capture, so that a painter can tell what it has uploaded.
    pub serial: u64,
    pub scene: Scene,
    earlier_camera: Camera,
    /// `fx.time` at the step's end.
    pub time: f64,
    pub styles: Vec<Style>,
    pub quads: Quads,
    pub points: Points,
    pub meshes: Meshes,
    pub lights: Lights,
    pub pixels: Pixels,
    pub resident: Resident,
    survey: Survey,
    lease: Lease,
    /// Where the emitter with the most particles is declared.
    largest: Option<Place>,
    fault: Option<Fault>,
    /// Its owner may ask for its `bounds`.
    pub is_surveyed: bool,
    /// It is to be drawn with the effect's own graphics device, so pools that are there can stay there. The frame's
    /// owner sets it.
    pub shares_device: bool,
    /// The effect's `Options::threads`, set by the frame's owner. The threads are held only during a capture.
    pub threads: Option<usize>,
}

/// What to capture.
#[derive(Clone, Copy)]
pub(crate) struct Selection<'a> {
    /// How far through the step sizes and colours are taken. Places can be drawn at any fraction.
    pub fraction: f32,
    /// The names of emitters and objects, or none for all.
    pub only: &'a [String],
    pub except: &'a [String],
}

impl Selection<'_> {
    pub const STEP: Selection<'static> = Selection { fraction: 1.0, only: &[], except: &[] };

    pub fn has(&self, name: &str) -> bool {
        let is_in = |names: &[String]| names.iter().any(|other| other == name);
        (self.only.is_empty() || is_in(self.only)) && !is_in(self.except)
    }
}

impl Frame {
    pub fn on_shared_device() -> Frame {
        Frame { shares_device: true, ..Frame::default() }
    }

    /// Replaces the contents with the present state of `runtimes`, which are runs of one script from the
    /// youngest. The scene and the objects are the first's. Where there is no memory for it all, the frame is left empty,
    /// with a fault.
    pub fn capture(&mut self, runtimes: &[&Runtime], selection: Selection<'_>) {
        static CAPTURES: AtomicU64 = AtomicU64::new(1);
        let first = runtimes[0];
        (self.serial, self.time) = (CAPTURES.fetch_add(1, Relaxed), first.time());
        (self.scene, self.earlier_camera) = (first.scene(), first.earlier_camera());
        self.clear(first.budget());
        self.fault = first.instance_fault().cloned();
        if let Err(cause) = self.fill(runtimes, selection) {
            self.clear(first.budget());
            self.quads.fill(Room::default(), &mut |_| ());
            self.fault = Some(self.undrawn(&cause));
        }
        self.meshes.end();
        self.pixels.end();
        first.device().iter().for_each(|device| device.submit());
    }

    fn clear(&mut self, budget: &Budget) {
        (self.lease, self.resident, self.survey) =
            (budget.empty_lease(), Resident::default(), Survey::default());
        self.styles.clear();
        self.points.clear();
        self.meshes.clear();
        self.lights.clear();
        self.pixels.clear(budget);
    }

    fn fill(&mut self, runtimes: &[&Runtime], selection: Selection<'_>) -> Result<()> {
        let (first, mut scratch) = (runtimes[0], self.empty_lease());
        let fraction = if self.scene.persist > 0.0 { 1.0 } else { selection.fraction };
        let mut emitters: Vec<_> = runtimes
            .iter()
            .rev()
            .flat_map(|&runtime| runtime.emitters().enumerate().map(move |emitter| (runtime, emitter)))
            .collect();
        emitters.sort_by_key(|&(_, (index, _))| index);
        let all = emitters
            .into_iter()
            .flat_map(|(runtime, (_, emitter))| emitter.pools().map(move |pool| (runtime, pool)));
        let all: Vec<(&Runtime, Particles)> = all.collect();
        let shares_device = self.shares_device;
        let stays = |pool: &Particles| shares_device && resident::can_stay(pool);
        let largest = all.iter().map(|(_, pool)| pool).max_by_key(|pool| pool.len());
        self.largest = largest.map(|pool| pool.emitter().place().clone());
        let looks = all.iter().map(|(_, pool)| match stays(pool) {
            true => Ok(Looks::default()),
            false => Looks::at(pool, fraction, &mut scratch),
        });
        let (looks, mut pools) = (looks.collect::<Result<Vec<_>>>()?, Vec::new());
        for ((runtime, pool), looks) in all.iter().zip(&looks) {
            let is_drawn = selection.has(pool.emitter().name());
            if pool.is_empty() && pool.draining().is_none() {
                self.pixels.announce(pool);
                continue;
            }
            let style = Style::of_pool(pool);
            if self.styles.last() != Some(&style) {
                self.styles.push(style);
            }
            let shown = Shown {
                runtime,
                pool: looks.drawn(*pool),
                seen: looks.seen(*pool),
                style: self.styles.len() - 1,
                dt: pool.dt(),
                stays: stays(pool),
                lag: shown::lag(pool, fraction),
            };
            self.lights.add_pool(&shown);
            pools.extend(is_drawn.then_some(shown));
        }
        self.lights.keep_brightest(first);

        let mut objects = Vec::from_iter(first.shown_objects());
        objects.retain(|ShownObject { object, .. }| object.visible && selection.has(&object.name));
        if self.is_surveyed {
            self.survey = Survey::of(&pools, objects.iter().map(|shown| &shown.object));
        }
        self.pack(&pools, &objects, &mut scratch)
    }

    /// `scratch` claims what is needed only meanwhile.
    fn pack(&mut self, pools: &[Shown], objects: &[ShownObject], scratch: &mut Lease) -> Result<()> {
        let threads = Threads::new(self.threads);
        let Frame { styles, quads, points, meshes, pixels, resident, lease, .. } = self;
        let emitters = || pools.chunk_by(Shown::is_of_same_emitter);
        let (detail, mut links) = (Detail::of(pools), Links::default());
        let linked = emitters().map(|pools| links.find(pools, scratch)).collect::<Result<Vec<_>>>()?;
        pools.iter().for_each(sprites::warn_of_lost_cells);
        let mut needs = Needs::default();
        for (pools, links) in emitters().zip(&linked) {
            pools.iter().for_each(|shown| needs.add_pool(shown, detail));
            links.iter().for_each(|found| needs.add_links(found, pools));
        }
        objects.iter().for_each(|shown| needs.add_object(shown));
        lease.grow(needs.bytes(), FRAME)?;
        scratch.grow(needs.ribbon_members * ribbons::JOINING_BYTES, FRAME)?;

        let mut jobs = Vec::new();
        quads.fill(needs.quads, &mut |quads: &mut QuadWriter| {
            let mut first_rank = 0;
            for (pools, links) in emitters().zip(&linked) {
                let ranks = Ranks::new(pools, first_rank, &threads);
                ribbons::add_emitter(quads, points, pixels, pools, &ranks);
                links.iter().for_each(|found| found.add(quads, points, pools, &ranks));
                jobs.extend(pools.iter().filter(|shown| shown.stays).map(|shown| job(shown, pixels, &ranks)));
                for shown in pools.iter().filter(|shown| !shown.stays) {
                    meshes.add_pool(quads, shown, pixels.place(shown, Part::Mesh), &ranks);
                    trails::add_pool(quads, points, pixels, shown, detail, &ranks);
                    let pixel = pixels.place(shown, Part::Sprite).map(|pixel| pixel.material);
                    sprites::add_pool(quads, shown, pixel, &ranks, &threads);
                }
                first_rank = ranks.end();
            }
            for (shown, rank) in objects.iter().zip(0..) {
                let (pixel, object) = (pixels.of_object(shown), &shown.object);
                meshes.add_object(quads, object, styles.len(), pixel, first_rank.wrapping_add(rank));
                styles.push(Style::of_object(object));
            }
            resident.last_rank = first_rank.saturating_add(objects.len() as u32);
        });

        let format = Format {
            stride: quads.layout.stride,
            is_sorted: quads.layout.sorted,
            detail,
            own_points: points.0.len(),
        };
        pixels.check_budget()?;
        jobs.iter().try_for_each(|job| resident.add(job, format))
    }

    /// For whatever draws it to claim its own memory with.
    pub fn empty_lease(&self) -> Lease {
        self.lease.budget().empty_lease()
    }

    /// What it holds outside any device.
    pub fn bytes(&self) -> usize {
        let instances = self.meshes.count() * size_of::<Instance>();
        self.quads.bytes()
            + size_of_val(&self.points.0[..])
            + instances
            + size_of_val(&self.pixels.columns[..])
    }

    /// What an `Arrangement` of that takes, with the instances of meshes in their order.
    pub fn sorting_bytes(&self) -> usize {
        let instances = self.meshes.blended.instances.len() + self.meshes.overlaid.instances.len();
        SORTING_BYTES * (self.quads.layout.ranks.len() + self.meshes.ranks.len())
            + instances * size_of::<Instance>()
    }

    /// Says that none of it is drawn, and why. Warnings are told apart by their words, so these have no changing figure.
    pub fn undrawn(&self, cause: &Fault) -> Fault {
        let message = match cause.is_over_budget() {
            true => format!(
                "nothing is drawn: a frame would bring the effect's data past the limit of {} MiB (--max-data)",
                self.lease.budget().limit_mib()
            ),
            false => format!("nothing is drawn: {}", cause.message()),
        };
        self.largest.iter().fold(Fault::new(cause.kind(), message), |fault, place| place.blame(fault))
    }

    /// With many particles, they are judged from a sample. There are none unless it `is_surveyed`.
    pub fn bounds(&self) -> Bounds {
        self.survey.bounds()
    }

    /// The script's camera at `fraction` of the way through the step.
    pub fn camera(&self, fraction: f32) -> Camera {
        self.scene.camera.toward(&self.earlier_camera, 1.0 - self.shown_fraction(fraction))
    }

    /// A picture that persists is made of whole steps.
    pub fn shown_fraction(&self, fraction: f32) -> f32 {
        if fraction.is_nan() || self.scene.persist > 0.0 { 1.0 } else { fraction.clamp(0.0, 1.0) }
    }

    /// Why it is empty, why an instance has stopped, or why a `pixel` is drawn as it was earlier, or not at all.
    pub fn fault(&self) -> Option<&Fault> {
        self.fault.as_ref().or(self.pixels.fault.as_ref())
    }
}

fn job<'a>(shown: &Shown<'a>, pixels: &mut Pixels, ranks: &Ranks) -> Job<'a> {
    let look = shown.pool.look();
    let mesh = look.mesh.as_ref().map(|mesh| MeshMaterial::new(mesh, look, pixels.place(shown, Part::Mesh)));
    let draining = shown.pool.draining().and_then(|pool| pixels.of_pool(&pool, Part::Trail, Some(0.0)));
    let places = [pixels.place(shown, Part::Sprite), pixels.place(shown, Part::Trail), draining];
    Job {
        shown: *shown,
        rank_offset: ranks.offset(),
        mesh,
        pixels: places.map(|place| Some(place?.material)),
    }
}
