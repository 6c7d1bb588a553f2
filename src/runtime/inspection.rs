//! What a runtime shows of itself, over its main script and its instances together.

use rustc_hash::FxHashSet;

use super::first_births::is_settled;
use super::instances::Instance;
use super::player::Player;
use super::report::{self, GpuReport, HookReport};
use super::running::Runtime;
use super::view::{Emitter, ShownObject, label};
use crate::assets::Track;
use crate::device::Device;
use crate::effect::Object;
use crate::error::{Fault, Result};
use crate::particles::Words;
use crate::script::{Kept, ScriptCosts, pixel_uses};
use crate::sim::NanReport;

impl Runtime {
    fn players(&self) -> impl Iterator<Item = (&Player, Option<&Instance>)> {
        let instances = self.instances.iter().map(|instance| (&instance.player, Some(instance)));
        [(&self.main, None)].into_iter().chain(instances)
    }

    /// The main script's, and then those of each instance.
    pub fn emitters(&self) -> impl Iterator<Item = Emitter<'_>> {
        let crowds = &self.simulator.crowds;
        self.players().flat_map(move |(player, instance)| {
            (0..player.world.emitters.len()).map(move |index| Emitter { player, instance, crowds, index })
        })
    }

    /// In the same order, placed in the world.
    pub fn shown_objects(&self) -> impl Iterator<Item = ShownObject<'_>> {
        self.players().flat_map(|(player, instance)| {
            player.objects().into_iter().enumerate().map(move |(index, mut object)| {
                if let Some(instance) = instance {
                    let (now, before) = (instance.frame.placed, instance.earlier_frame().placed);
                    let previous = if instance.is_still() { &object.pose } else { &object.previous };
                    (object.pose, object.previous) = (now.pose(&object.pose), before.pose(previous));
                }
                ShownObject { object, instance: instance.map(|instance| instance.id), player, index }
            })
        })
    }

    pub fn objects(&self) -> Vec<Object> {
        self.shown_objects().map(|shown| shown.object).collect()
    }

    /// The first that an instance has had since the last load.
    pub fn instance_fault(&self) -> Option<&Fault> {
        self.instances.fault.as_ref()
    }

    /// Fails if an instance or the graphics device has, or if a `pixel` cannot run as things now stand.
    pub fn check(&self) -> Result<()> {
        self.device().map_or(Ok(()), Device::check)?;
        let pixel_fault = |(Player { description, script, world, .. }, _): (&Player, _)| {
            let mut uses = pixel_uses(&description.emitters, &script.objects()).into_iter();
            uses.find_map(|used| script.pixel(used, world).fault)
        };
        self.instance_fault().cloned().or_else(|| self.players().find_map(pixel_fault)).map_or(Ok(()), Err)
    }

    /// Each hook entry, compiled now if it has not run yet. The instances of one effect have one report for each.
    pub fn hooks(&mut self) -> Vec<HookReport> {
        let Player { script, world, .. } = &mut self.main;
        script.with_hooks(|hooks| world.review_affinities(&mut self.simulator, hooks));
        let mut reports = report::of(&mut self.main, &self.simulator.crowds);
        reports.extend(self.instances.reports(&self.simulator.crowds));
        reports
    }

    pub fn device(&self) -> Option<&Device> {
        self.simulator.device()
    }

    /// Call it after [`hooks`](Self::hooks).
    pub fn gpu_report(&self) -> Option<GpuReport> {
        let (adapter, mut seen) = (self.device()?.name().to_owned(), FxHashSet::default());
        let all = self.players().flat_map(|(player, _)| &player.world.emitters);
        let emitters = all
            .map(|emitter| (&emitter.spec.name, emitter.affinity.obstacle()))
            .filter(|&own| seen.insert(own))
            .map(|(name, obstacle)| (name.clone(), obstacle.cloned()))
            .collect();
        Some(GpuReport { adapter, emitters })
    }

    /// Why compiled hooks run on the tape, if they do.
    pub fn why_no_machine_code(&self) -> Option<&'static str> {
        self.simulator.why_no_machine_code()
    }

    /// From now on times every pass, so that [`HookReport::spent`] leaves nothing out.
    pub fn start_profiling(&mut self) {
        self.simulator.start_profiling();
        self.instances.start_profiling();
    }

    pub fn hears_clicks(&self) -> bool {
        self.players().any(|(player, _)| player.script.hears("click"))
    }

    /// Whether the main script has a handler for that event.
    pub fn hears(&self, event: &str) -> bool {
        self.main.script.hears(event)
    }

    /// The sounds of the main script.
    pub fn tracks(&self) -> Vec<Track> {
        self.main.script.tracks()
    }

    pub fn keeps_anything(&self) -> bool {
        self.main.script.keeps_anything()
    }

    pub fn kept(&self) -> Kept {
        self.main.script.kept()
    }

    /// An emitter whose births the last reload may have changed, but which makes no more.
    pub fn settled_emitter(&self) -> Option<&str> {
        let mut own = self.emitters().take(self.main.world.emitters.len());
        let is_edited = |emitter: &Emitter| self.edited_births.contains(emitter.name());
        own.find(|emitter| is_edited(emitter) && is_settled(emitter)).map(|emitter| emitter.name())
    }

    pub fn script_costs(&self) -> ScriptCosts {
        self.players().fold(self.instances.past_costs(), |all, (player, _)| all + player.script.costs())
    }

    /// The first particle that the last step removed for a non-finite position, or else the
    /// first live one with a NaN in any attribute. It reads every particle.
    pub fn find_nan(&self) -> Option<NanReport> {
        let labelled = |report: NanReport, of| NanReport { emitter: label(&report.emitter, of), ..report };
        let lost = self.players().find_map(|(player, of)| Some(labelled(*player.world.lost.clone()?, of)));
        let mut kinds = self
            .emitters()
            .flat_map(|emitter| emitter.pools().enumerate().map(move |(kind, _)| (emitter, kind)));
        lost.or_else(|| {
            kinds.find_map(|(Emitter { player: Player { world, .. }, crowds, index, instance }, kind)| {
                let ((pool, rows), spec) = (world.rows(index, kind, crowds), &world.emitters[index].spec);
                let is_nan = |&word: &u32| f32::from_bits(word).is_nan();
                let mut columns = spec.schema.visible().flat_map(|attribute| attribute.slot.value());
                let row = columns.find_map(|column| match pool.words(column) {
                    Words::Same(word) => (is_nan(&word) && !rows.is_empty()).then_some(0),
                    Words::Each(words) => words[rows.clone()].iter().position(is_nan),
                })?;
                Some(labelled(
                    NanReport::new(spec, kind, pool, rows.start + row, world.clock.now()),
                    instance,
                ))
            })
        })
    }
}
