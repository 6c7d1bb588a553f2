//! Fills a frame from a running effect.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use super::bands::Points;
use super::bounds::{Bounds, Survey};
use super::lights::Lights;
use super::links::Links;
use super::meshes::{MeshMaterial, Meshes};
use super::paths::Detail;
use super::pixels::Pixels;
use super::quads::{LONG, QuadWriter, Quads, Room};
use super::ranks::Ranks;
use super::resident::{self, Format, Job, Resident};
use super::shown::{self, Looks, Shown};
use super::style::Style;
use super::{ribbons, sprites, trails};
use crate::effect::{Camera, Part, Scene};
use crate::error::Fault;
use crate::kernel::Threads;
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
    /// youngest. The scene and the objects are the first's.
    pub fn capture(&mut self, runtimes: &[&Runtime], selection: Selection<'_>) {
        static CAPTURES: AtomicU64 = AtomicU64::new(1);
        let first = runtimes[0];
        (self.serial, self.time) = (CAPTURES.fetch_add(1, Relaxed), first.time());
        (self.scene, self.earlier_camera) = (first.scene(), first.earlier_camera());
        self.styles.clear();
        self.points.clear();
        self.meshes.clear();
        self.pixels.clear();
        self.resident = Resident::default();

        self.pixels.fault = first.instance_fault().cloned();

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
        let looks = Vec::from_iter(
            all.iter()
                .map(|(_, pool)| if stays(pool) { Looks::default() } else { Looks::at(pool, fraction) }),
        );
        let mut pools = Vec::new();
        self.lights.clear();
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
        self.survey = Survey::of(&pools, objects.iter().map(|shown| &shown.object));
        self.pack(&pools, &objects);
        self.meshes.end();
        self.pixels.end();
        first.device().iter().for_each(|device| device.submit());
    }

    fn pack(&mut self, pools: &[Shown], objects: &[ShownObject]) {
        let threads = Threads::new(self.threads);
        let Frame { styles, quads, points, meshes, pixels, resident, .. } = self;
        let emitters = || pools.chunk_by(Shown::is_of_same_emitter);
        let (detail, mut links) = (Detail::of(pools), Links::default());
        let linked: Vec<_> = emitters().map(|pools| links.find(pools)).collect();
        let mut room = Room::default();
        for shown in pools {
            let (look, count, earlier) = (shown.pool.look(), shown.pool.len(), room);
            room.add(look.blend, sprites::stride(&shown.pool), look.sprite.as_ref().map_or(0, |_| count));
            let others = detail.most_segments(&shown.pool)
                + look.ribbon.as_ref().map_or(0, |_| count)
                + look.mesh.as_ref().filter(|_| Meshes::go_among_quads(look.blend)).map_or(0, |_| count);
            room.add(look.blend, LONG, others);
            room = if shown.stays { room.with_records_of(earlier) } else { room };
        }
        for (pools, links) in emitters().zip(&linked) {
            links.iter().for_each(|found| found.make_room(&mut room, pools));
        }
        for object in objects
            .iter()
            .map(|shown| &shown.object)
            .filter(|object| Meshes::go_among_quads(object.look.blend))
        {
            room.add(object.look.blend, LONG, 1);
        }

        let mut jobs = Vec::new();
        quads.fill(room, &mut |quads: &mut QuadWriter| {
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
        for job in jobs {
            if let Err(fault) = resident.add(&job, format) {
                job.shown.warn(format_args!("is not drawn: {}", fault.message()));
            }
        }
    }

    /// With many particles, they are judged from a sample.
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

    /// Why an instance has stopped, or why a `pixel` is drawn as it was earlier, or not at all.
    pub fn fault(&self) -> Option<&Fault> {
        self.pixels.fault.as_ref()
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
