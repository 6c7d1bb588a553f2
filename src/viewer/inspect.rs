//! Finding the particle under a click, and reading all of it.

use glam::{Vec2, Vec3};

use crate::live::Effect;
use crate::particles::{AttributeId, AttributeType};
use crate::runtime::{Emitter, NanReport, Particles, vector_at};
use crate::viewer::camera::Lens;
use crate::viewer::mixing::Mix;

/// How near, in points, a click must be to a particle too small to aim at.
const REACH: f32 = 10.0;
/// A fainter particle is not what the user saw.
const FAINTEST: f32 = 0.01;

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) enum Selection {
    #[default]
    Nothing,
    Under(Vec2, Lens),
    /// An emitter's label and an id. It outlasts the particle, which a seek may bring back.
    Particle(String, u64),
}

pub(super) struct Inspected {
    pub emitter: String,
    pub id: u64,
    /// `None` while no such particle lives.
    pub state: Option<State>,
}

pub(super) struct State {
    pub kind: String,
    pub age: f32,
    pub leg: u32,
    pub attributes: Vec<Reading>,
    /// In the world, before and after the step.
    path: [Vec3; 2],
}

pub(super) struct Reading {
    pub name: String,
    pub is_bool: bool,
    pub value: Vec<f32>,
    pub target: Option<Vec<f32>>,
}

impl Inspected {
    pub fn position_at(&self, fraction: f32) -> Option<Vec3> {
        let [before, after] = self.state.as_ref()?.path;
        Some(before.lerp(after, fraction)).filter(|position| position.is_finite())
    }

    pub fn of_nan(report: &NanReport) -> Self {
        let read = |(name, value): &(String, Vec<f32>)| Reading {
            name: name.clone(),
            is_bool: false,
            value: value.clone(),
            target: None,
        };
        let NanReport { emitter, kind, id, age, leg, attributes } = report;
        let (attributes, path) = (attributes.iter().map(read).collect(), [Vec3::NAN; 2]);
        let state = State { kind: kind.clone(), age: *age, leg: *leg, attributes, path };
        Self { emitter: emitter.clone(), id: *id, state: Some(state) }
    }
}

impl Selection {
    /// Turns a click into the particle under it.
    pub fn resolve(&self, effect: &Effect, mix: &Mix) -> Selection {
        let Selection::Under(click, lens) = self else { return self.clone() };
        let mut hits = Vec::new();
        let mut nearest_solid = f32::INFINITY;
        let drawn = effect.emitters().filter(|emitter| mix.selection(1.0).has(emitter.name()));
        for (emitter, pool) in drawn.flat_map(|emitter| emitter.pools().map(move |pool| (emitter, pool))) {
            let (space, positions, scales) =
                (pool.space(), pool.positions(), pool.components(AttributeId::SCALE));
            let ([sizes], [alphas]) =
                (pool.components(AttributeId::SIZE), pool.components(AttributeId::ALPHA));
            let to_world = space.to_affine();
            for index in (0..pool.len()).filter(|&index| alphas.get(index) > FAINTEST) {
                let world = to_world.transform_point3(vector_at(&positions, index));
                let Some((point, points_per_unit)) = lens.project(world) else { continue };
                let width = (vector_at(&scales, index) * space.scale * sizes.get(index)).abs().max_element();
                let distance = point.distance(*click);
                let radius = width / 2.0 * points_per_unit;
                if distance < REACH.max(radius) {
                    hits.push((distance, lens.depth(world), emitter, pool.id(index)));
                }
                if distance < radius && pool.look().mesh.is_some() && alphas.get(index) >= 1.0 {
                    nearest_solid = nearest_solid.min(lens.depth(world));
                }
            }
        }
        let seen = hits.into_iter().filter(|&(_, depth, ..)| depth <= nearest_solid);
        let best = seen.min_by(|a, b| a.0.total_cmp(&b.0));
        best.map_or(Selection::Nothing, |(_, _, emitter, id)| Selection::Particle(emitter.label(), id))
    }

    pub fn inspect(&self, effect: &Effect) -> Option<Inspected> {
        let Selection::Particle(label, id) = self else { return None };
        let find = |emitter: Emitter| {
            emitter.pools().find_map(|pool| pool.find(*id, |pool, index| read(&emitter, pool, index)))
        };
        let emitter =
            effect.emitters().find(|other| label.starts_with(other.name()) && other.label() == *label);
        Some(Inspected { emitter: label.clone(), id: *id, state: emitter.and_then(find) })
    }
}

fn read(emitter: &Emitter, pool: &Particles, index: usize) -> State {
    let reading = |(name, of_type): (&str, AttributeType)| Reading {
        name: name.into(),
        is_bool: of_type == AttributeType::Bool,
        value: pool.attribute(name).iter().flatten().map(|values| values.get(index)).collect(),
        target: pool.target(name, index),
    };
    let ends = [(pool.previous_space(), pool.previous_positions()), (pool.space(), pool.positions())];
    State {
        kind: pool.kind().into(),
        age: pool.age(index),
        leg: pool.leg(index),
        attributes: emitter.attributes().map(reading).collect(),
        path: ends.map(|(space, positions)| space.to_affine().transform_point3(vector_at(&positions, index))),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::viewer::camera::Orbit;
    use crate::{Options, Source};

    #[test]
    fn a_click_takes_the_solid_in_front_but_passes_through_a_glow() {
        for (look, id) in [("mesh = mesh.cube()", 1), ("sprite = 'glow'", 2)] {
            let script = format!(
                "fx.scene {{ camera = {{ position = vec3(0, 0, 10) }} }} local e = fx.emitter {{ name = 'e', {look} }}
                e:emit(1, {{ size = 3 }}) e:emit(1, {{ size = 0.2, position = vec3(1.5, 0, -10) }})"
            );
            let mut effect = Effect::load(Source::text("main.lua", &script), Options::default()).unwrap();
            effect.step().unwrap();
            let mut orbit = Orbit::default();
            orbit.heed_script(effect.runtime.scene().camera, effect.runtime.declared_camera());
            let lens = orbit.lens_for(Vec2::new(1280.0, 720.0));
            let (behind, _) = lens.project(Vec3::new(1.5, 0.0, -10.0)).unwrap();
            assert_eq!(
                Selection::Under(behind, lens).resolve(&effect, &Mix::default()),
                Selection::Particle("e".into(), id)
            );
        }
    }

    #[test]
    fn a_click_tells_one_instance_from_another() {
        let script = "fx.scene { camera = { position = vec3(0, 0, 10) } }
            local part = fx.effect(function(given) fx.emitter { name = 'e' }:emit(1, { size = given.size }) end)
            for i = 1, 3 do part:play { position = vec3(i, 0, 0), params = { size = i / 8 } } end";
        let mut effect = Effect::load(Source::text("main.lua", script), Options::default()).unwrap();
        effect.step().unwrap();
        let mut orbit = Orbit::default();
        orbit.heed_script(effect.runtime.scene().camera, effect.runtime.declared_camera());
        let lens = orbit.lens_for(Vec2::new(1280.0, 720.0));
        let (second, _) = lens.project(Vec3::new(2.0, 0.0, 0.0)).unwrap();
        let found =
            Selection::Under(second, lens).resolve(&effect, &Mix::default()).inspect(&effect).unwrap();
        let size = found.state.unwrap().attributes.into_iter().find(|reading| reading.name == "size");
        assert_eq!((found.emitter.as_str(), size.unwrap().value), ("e (instance 2)", vec![0.25]));
    }
}
