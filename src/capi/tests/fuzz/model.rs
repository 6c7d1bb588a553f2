//! What a stage should hold, and every call that can be made on one.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::CStr;

use super::caller::*;
use super::inputs;
use super::lent::{Bytes, Uploads, read_event, read_list, read_values};
use crate::capi::effects::*;
use crate::capi::errors::*;
use crate::capi::events::*;
use crate::capi::ids::*;
use crate::capi::instances::*;
use crate::capi::lists::ennead_draw_list;
use crate::capi::options::ennead_options;
use crate::capi::stages::*;
use crate::capi::tests::host::Host;
use crate::capi::values::ennead_value;

const FILES: [&CStr; 6] = [c"a.lua", c"a.lua", c"b.lua", c"b.lua", c"fx/불 %s\n.lua", c""];

#[derive(Default)]
pub struct Model {
    pub stage: ennead_stage,
    hz: f64,
    /// No good script meets its limits.
    is_roomy: bool,
    /// What a load of each gives.
    files: BTreeMap<&'static CStr, Forecast>,
    /// With whether it has only ever been a script of ours, whose parameters are known.
    effects: BTreeMap<ennead_effect, bool>,
    /// From the oldest, each with its effect.
    instances: Vec<(ennead_instance, ennead_effect)>,
    /// Those whose `ENNEAD_EVENT_FINISHED` has not been polled.
    unfinished: BTreeSet<ennead_instance>,
    /// The last call may have changed the particles, and ended instances.
    may_have_changed: bool,
    particles: u64,
    // The last of each that was lent, with what it held then.
    list: Option<(ennead_draw_list, Bytes)>,
    event: Option<(ennead_event, Bytes)>,
    parameters: (&'static [ennead_value], Bytes),
    listed: (&'static [ennead_instance], Vec<ennead_instance>),
    uploads: Uploads,
}

impl Model {
    pub fn create(caller: &mut Caller) -> Option<Model> {
        let (options, is_roomy) = inputs::options(caller);
        let allow: Vec<_> = (0..caller.below(2)).map(|_| caller.text(c"fx")).collect();
        let options = ennead_options { allow: caller.array(&allow), allow_count: allow.len(), ..options };
        let (given, forecast) = (caller.pointer(&options), if is_roomy { SUCCEEDS } else { MAY_FAIL });
        let stage =
            caller.output("create_stage", forecast, |id| unsafe { ennead_create_stage(given, id) })?;
        caller.note_new_id(stage);
        Some(Model { stage, hz: options.hz, is_roomy, ..Model::default() })
    }

    pub fn of_no_stage(stage: ennead_stage) -> Model {
        Model { stage, hz: 1.0, ..Model::default() }
    }

    pub fn destroy(mut self, caller: &mut Caller) {
        while self.poll(caller) != Some(false) {}
        assert!(self.unfinished.iter().copied().eq(self.live()), "an end was not told of");
        caller.expect("destroy_stage", SUCCEEDS, ennead_destroy_stage(self.stage));
    }

    fn live(&self) -> Vec<ennead_instance> {
        self.instances.iter().map(|(instance, _)| *instance).collect()
    }

    /// For a call that runs Lua.
    fn within_limits(&self, forecast: Forecast) -> Forecast {
        if self.is_roomy || forecast != SUCCEEDS { forecast } else { MAY_FAIL }
    }

    /// What holds after every call.
    pub fn check(&mut self) {
        let host = std::mem::ManuallyDrop::new(Host(self.stage));
        let before = (self.particles, self.live());
        self.instances.retain(|(instance, _)| !host.is_finished(*instance));
        self.particles = host.particles();
        assert!(std::mem::take(&mut self.may_have_changed) || before == (self.particles, self.live()));
        assert_eq!(self.particles, self.live().into_iter().map(|id| host.particles_of(id)).sum::<u64>());

        assert!(self.list.as_ref().is_none_or(|(list, held)| read_list(list, &mut self.uploads) == *held));
        assert!(self.event.as_ref().is_none_or(|(event, held)| read_event(event) == *held));
        assert_eq!(read_values(self.parameters.0), self.parameters.1);
        assert_eq!(self.listed.0, self.listed.1);
    }

    pub fn make_a_call(&mut self, caller: &mut Caller) {
        // Most calls need something to work on.
        let has_no_good_file = !self.files.values().any(|forecast| *forecast == SUCCEEDS);
        let needed = [has_no_good_file, self.effects.is_empty(), self.instances.is_empty(), false];
        let first_needed = needed.iter().position(|is_needed| *is_needed).filter(|_| caller.chance(0.7));
        match first_needed.unwrap_or_else(|| caller.below(20)) {
            0 | 3 => self.change_a_file(caller),
            1 => self.load(caller),
            2 | 4 => self.play(caller),
            5 | 6 => self.call_an_effect(caller),
            7..=10 => self.call_an_instance(caller),
            11..=13 => self.step(caller),
            14 | 15 => _ = self.poll(caller),
            16 | 17 => self.draw(caller),
            _ => self.ask(caller),
        }
    }

    fn change_a_file(&mut self, caller: &mut Caller) {
        let file = caller.any(&FILES);
        let name = caller.text(file);
        if caller.chance(0.15) {
            caller.is_bad |= !self.files.contains_key(file);
            if caller.expect("remove_file", SUCCEEDS, unsafe { ennead_remove_file(self.stage, name) }) {
                self.files.remove(file);
            }
            return;
        }
        let (script, forecast) = inputs::script(caller);
        let status = unsafe { ennead_set_file(self.stage, name, caller.array(&script).cast(), script.len()) };
        if caller.expect("set_file", SUCCEEDS, status) {
            self.files.insert(file, forecast);
        }
    }

    /// An origin and a name, with what a load of that gives.
    fn source(&self, caller: &mut Caller) -> (ennead_origin, *const std::ffi::c_char, Forecast) {
        let on_disk = concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/slash.lua\0");
        let (origin, name, forecast) = match caller.below(30) {
            0 => (ENNEAD_FROM_DISK, CStr::from_bytes_with_nul(on_disk.as_bytes()).unwrap(), SUCCEEDS),
            1 => (ENNEAD_FROM_BUILTINS, caller.any(&[c"explosion", c"pixel_hit"]), SUCCEEDS),
            2 => (
                caller.any(&[ENNEAD_FROM_DISK, ENNEAD_FROM_BUILTINS]),
                caller.any(&[c"", c".", c"nothing"]),
                FAILS,
            ),
            _ => {
                let held = Vec::from_iter(self.files.keys().copied());
                let name = caller.any(if held.is_empty() { &FILES } else { &held[..] });
                (ENNEAD_FROM_MEMORY, name, self.files.get(name).copied().unwrap_or(FAILS))
            }
        };
        (caller.either(&[origin], &[-1, 3]), caller.text(name), self.within_limits(forecast))
    }

    fn load(&mut self, caller: &mut Caller) {
        let (origin, name, forecast) = self.source(caller);
        if let Some(id) =
            caller.output("load", forecast, |id| unsafe { ennead_load(self.stage, origin, name, id) })
        {
            caller.note_new_id(id);
            self.effects.insert(id, origin == ENNEAD_FROM_MEMORY);
        }
    }

    fn effect(&self, caller: &mut Caller) -> ennead_effect {
        caller.id(&Vec::from_iter(self.effects.keys().copied()))
    }

    /// With what a call that is given them does.
    fn parameters(
        &self,
        caller: &mut Caller,
        effect: ennead_effect,
        count: usize,
    ) -> (Vec<ennead_value>, Forecast) {
        let is_ours = self.effects.get(&effect) == Some(&true);
        let values = (0..count).map(|_| inputs::named_value(caller, is_ours)).collect();
        (values, if is_ours { SUCCEEDS } else { MAY_BE_REFUSED })
    }

    fn call_an_effect(&mut self, caller: &mut Caller) {
        let stage = self.stage;
        if caller.chance(0.2) {
            caller.output("reload_if_saved", MAY_FAIL, |done| unsafe { ennead_reload_if_saved(stage, done) });
            self.may_have_changed = true;
            return;
        }
        let effect = self.effect(caller);
        self.may_have_changed = match caller.below(8) {
            0 => {
                let is_unloaded = caller.expect("unload", SUCCEEDS, ennead_unload(stage, effect));
                if is_unloaded {
                    self.effects.remove(&effect);
                    self.instances.retain(|(_, of)| *of != effect);
                }
                is_unloaded
            }
            1 | 2 => {
                let get = |start, count| unsafe { ennead_get_parameters(stage, effect, start, count) };
                let values = caller.array_output("get_parameters", get).unwrap_or_default();
                self.parameters = (values, read_values(values));
                false
            }
            3..=5 => {
                caller.output("reload", MAY_FAIL, |done| unsafe { ennead_reload(stage, effect, done) })
                    == Some(true)
            }
            _ => {
                let (origin, name, forecast) = self.source(caller);
                let status = unsafe { ennead_reload_from(stage, effect, origin, name) };
                let is_reloaded = caller.expect("reload_from", forecast, status);
                if is_reloaded && origin != ENNEAD_FROM_MEMORY {
                    self.effects.insert(effect, false);
                }
                is_reloaded
            }
        };
    }

    fn play(&mut self, caller: &mut Caller) {
        let (effect, count) = (self.effect(caller), caller.any(&[0, 0, 1, 3]));
        let (values, accepted) = self.parameters(caller, effect, count);
        let def = ennead_play_def {
            position: inputs::position(caller),
            rotation: inputs::rotation(caller),
            scale: inputs::scale(caller),
            speed: inputs::speed(caller),
            has_seed: caller.chance(0.5),
            seed: u64::MAX,
            parameters: caller.array(&values),
            parameter_count: count,
            reserved: caller.reserved(),
        };
        let forecast = match count {
            0 => self.within_limits(SUCCEEDS),
            // The top level may not be able to use a value that its parameter takes.
            _ if accepted == SUCCEEDS => MAY_FAIL,
            _ => accepted,
        };
        let def = caller.pointer(&def);
        if let Some(id) =
            caller.output("play", forecast, |id| unsafe { ennead_play(self.stage, effect, def, id) })
        {
            caller.note_new_id(id);
            self.instances.push((id, effect));
            self.unfinished.insert(id);
            self.may_have_changed = true;
        }
    }

    fn call_an_instance(&mut self, caller: &mut Caller) {
        let (stage, id) = (self.stage, caller.id(&self.live()));
        let (function, forecast, status) = match caller.below(12) {
            0 | 1 => {
                let [x, y, z] = inputs::position(caller);
                ("set_position", SUCCEEDS, ennead_set_position(stage, id, x, y, z))
            }
            2 => {
                let [x, y, z, w] = inputs::rotation(caller);
                ("set_rotation", SUCCEEDS, ennead_set_rotation(stage, id, x, y, z, w))
            }
            3 => ("set_scale", SUCCEEDS, ennead_set_scale(stage, id, inputs::scale(caller))),
            4 => ("set_speed", SUCCEEDS, ennead_set_speed(stage, id, inputs::speed(caller))),
            5 | 6 => {
                let effect = self.instances.iter().find(|own| own.0 == id).map_or(0, |own| own.1);
                let (values, forecast) = self.parameters(caller, effect, 1);
                let value = caller.array(&values);
                ("set_parameter", forecast, unsafe { ennead_set_parameter(stage, id, value) })
            }
            7..=9 => {
                let values: Vec<_> =
                    (0..caller.below(4)).map(|_| inputs::named_value(caller, false)).collect();
                let name = caller.either(&[c"hit", c"hit", c"hit", c""], &[c"step", c"click"]);
                let (name, start) = (caller.text(name), caller.array(&values));
                ("send", SUCCEEDS, unsafe { ennead_send(stage, id, name, start, values.len()) })
            }
            10 => ("stop", SUCCEEDS, ennead_stop(stage, id)),
            _ => ("kill", SUCCEEDS, ennead_kill(stage, id)),
        };
        if caller.expect(function, forecast, status) {
            self.may_have_changed = matches!(function, "stop" | "kill");
            self.instances.retain(|(instance, _)| function != "kill" || *instance != id);
        }
    }

    fn step(&mut self, caller: &mut Caller) {
        let (function, status) = match caller.chance(0.4) {
            true => ("step", ennead_step(self.stage)),
            false => {
                let steps =
                    caller.either(&[0.0, 1e-300, 0.4, 1.0, 2.5, 8.0], &[-1.0, 1e12, f64::MAX, f64::NAN]);
                ("advance", ennead_advance(self.stage, steps / self.hz))
            }
        };
        caller.expect(function, self.within_limits(SUCCEEDS), status);
        self.may_have_changed = status != ENNEAD_ERROR_ARGUMENT;
    }

    /// Whether there was an event, unless the call was refused.
    fn poll(&mut self, caller: &mut Caller) -> Option<bool> {
        let mut status = ENNEAD_OK;
        let event = caller.output("poll_event", &[ENNEAD_OK, ENNEAD_NO_EVENT], |event| {
            status = unsafe { ennead_poll_event(self.stage, event) };
            status
        });
        if let Some(ennead_event { r#type, instance, .. }) = event {
            assert!(instance == 0 || self.unfinished.contains(&instance), "event {type} of {instance:#x}");
            if r#type == ENNEAD_EVENT_FINISHED {
                assert!(self.unfinished.remove(&instance) && !self.live().contains(&instance));
            }
        }
        self.event = event.map(|event| {
            let held = read_event(&event);
            (event, held)
        });
        (status >= 0).then_some(status == ENNEAD_OK)
    }

    fn draw(&mut self, caller: &mut Caller) {
        let view = inputs::view(caller);
        let view = caller.pointer(&view);
        let list = caller.output("draw", SUCCEEDS, |list| unsafe { ennead_draw(self.stage, view, list) });
        self.list = list.map(|list| {
            assert!(list.batch_count == 0 || !self.instances.is_empty(), "what has finished is drawn");
            let held = read_list(&list, &mut self.uploads);
            (list, held)
        });
    }

    fn ask(&mut self, caller: &mut Caller) {
        let (stage, live, has_no_stage) = (self.stage, self.live(), caller.is_bad);
        match caller.below(4) {
            0 => {
                let get = |start, count| unsafe { ennead_get_instances(stage, start, count) };
                let listed = caller.array_output("get_instances", get);
                assert!(listed.is_none_or(|listed| listed == live));
                self.listed = listed.map_or_else(Default::default, |listed| (listed, live));
            }
            1 => {
                let id = caller.id(&live);
                caller.is_bad = has_no_stage;
                let ask = |finished| unsafe { ennead_is_finished(stage, id, finished) };
                assert_ne!(caller.output("is_finished", SUCCEEDS, ask), Some(live.contains(&id)));
            }
            2 => {
                let id = caller.id(&live);
                let count = |count| unsafe { ennead_count_particles_of(stage, id, count) };
                assert!(caller.output("count_particles_of", SUCCEEDS, count).unwrap_or(0) <= self.particles);
            }
            _ => {
                let count = |count| unsafe { ennead_count_particles(stage, count) };
                assert!(
                    caller
                        .output("count_particles", SUCCEEDS, count)
                        .is_none_or(|count| count == self.particles)
                );
            }
        }
    }
}
