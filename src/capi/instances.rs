//! Playing an effect, and driving its instances.

use std::ffi::c_char;

use glam::{Quat, Vec3};

use super::arguments::{ArrayOutput, Output, check_reserved, input, text};
use super::errors::{Failure, Outcome, ennead_status, report};
use super::ids::{ennead_effect, ennead_instance, ennead_stage};
use super::registry::with_stage;
use super::values::{ennead_value, read_values};
use crate::error::Result;
use crate::live::{EffectId, Play, Stage};
use crate::runtime::InstanceId;

#[repr(C)]
pub struct ennead_play_def {
    pub position: [f32; 3],
    pub rotation: [f32; 4],
    pub scale: f32,
    pub speed: f64,
    pub has_seed: bool,
    pub seed: u64,
    pub parameters: *const ennead_value,
    pub parameter_count: usize,
    pub reserved: [u64; 8],
}

impl ennead_play_def {
    /// # Safety
    /// `parameters` is as [`read_values`] needs it.
    unsafe fn read(&self) -> Outcome<Play> {
        check_reserved(&self.reserved, "def")?;
        // SAFETY: the caller vouches for it.
        let parameters = unsafe { read_values(self.parameters, self.parameter_count, "def->parameters") }?;
        Ok(Play {
            position: self.position.into(),
            rotation: Quat::from_array(self.rotation),
            scale: self.scale,
            speed: self.speed,
            seed: self.has_seed.then_some(self.seed),
            parameters: parameters.into_iter().map(|(name, value)| (name.to_owned(), value)).collect(),
        })
    }
}

fn with_instance<T>(
    stage: ennead_stage,
    instance: ennead_instance,
    call: impl FnOnce(&mut Stage, InstanceId) -> Result<T>,
) -> Outcome<T> {
    with_stage(stage, |hosted| Ok(call(&mut hosted.stage, InstanceId::from_bits(instance))?))
}

#[unsafe(no_mangle)]
pub extern "C" fn ennead_default_play() -> ennead_play_def {
    let Play { position, rotation, scale, speed, .. } = Play::default();
    ennead_play_def {
        position: position.into(),
        rotation: rotation.to_array(),
        scale,
        speed,
        has_seed: false,
        seed: 0,
        parameters: std::ptr::null(),
        parameter_count: 0,
        reserved: [0; 8],
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ennead_play(
    stage: ennead_stage,
    effect: ennead_effect,
    def: *const ennead_play_def,
    instance: *mut ennead_instance,
) -> ennead_status {
    report(|| {
        // SAFETY: the host's pointers are as the header describes.
        let (instance, play) = unsafe { (Output::new(instance, "instance")?, input(def, "def")?.read()?) };
        let id = with_stage(stage, |hosted| Ok(hosted.stage.play(EffectId::from_bits(effect), &play)?))?;
        instance.set(id.to_bits());
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn ennead_set_position(
    stage: ennead_stage,
    instance: ennead_instance,
    x: f32,
    y: f32,
    z: f32,
) -> ennead_status {
    report(|| with_instance(stage, instance, |stage, id| stage.set_position(id, Vec3::new(x, y, z))))
}

#[unsafe(no_mangle)]
pub extern "C" fn ennead_set_rotation(
    stage: ennead_stage,
    instance: ennead_instance,
    x: f32,
    y: f32,
    z: f32,
    w: f32,
) -> ennead_status {
    report(|| with_instance(stage, instance, |stage, id| stage.set_rotation(id, Quat::from_xyzw(x, y, z, w))))
}

#[unsafe(no_mangle)]
pub extern "C" fn ennead_set_scale(
    stage: ennead_stage,
    instance: ennead_instance,
    scale: f32,
) -> ennead_status {
    report(|| with_instance(stage, instance, |stage, id| stage.set_scale(id, scale)))
}

#[unsafe(no_mangle)]
pub extern "C" fn ennead_set_speed(
    stage: ennead_stage,
    instance: ennead_instance,
    speed: f64,
) -> ennead_status {
    report(|| with_instance(stage, instance, |stage, id| stage.set_speed(id, speed)))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ennead_set_parameter(
    stage: ennead_stage,
    instance: ennead_instance,
    value: *const ennead_value,
) -> ennead_status {
    report(|| {
        // SAFETY: the host's pointer is as the header describes.
        let (name, value) = unsafe { input(value, "value")?.read() }?;
        with_instance(stage, instance, |stage, id| stage.set_parameter(id, name, value))
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ennead_send(
    stage: ennead_stage,
    instance: ennead_instance,
    name: *const c_char,
    values: *const ennead_value,
    count: usize,
) -> ennead_status {
    report(|| {
        // SAFETY: the host's pointers are as the header describes.
        let (name, values) = unsafe { (text(name, "name")?, read_values(values, count, "values")?) };
        with_instance(stage, instance, |stage, id| stage.send(id, name, &values))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn ennead_stop(stage: ennead_stage, instance: ennead_instance) -> ennead_status {
    report(|| with_instance(stage, instance, Stage::stop))
}

#[unsafe(no_mangle)]
pub extern "C" fn ennead_kill(stage: ennead_stage, instance: ennead_instance) -> ennead_status {
    report(|| with_instance(stage, instance, Stage::kill))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ennead_is_finished(
    stage: ennead_stage,
    instance: ennead_instance,
    finished: *mut bool,
) -> ennead_status {
    report(|| {
        // SAFETY: the host's pointer is as the header describes.
        let finished = unsafe { Output::new(finished, "finished") }?;
        finished.set(with_instance(stage, instance, |stage, id| Ok(stage.is_finished(id)))?);
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ennead_count_particles_of(
    stage: ennead_stage,
    instance: ennead_instance,
    count: *mut u64,
) -> ennead_status {
    report(|| {
        // SAFETY: the host's pointer is as the header describes.
        let count = unsafe { Output::new(count, "count") }?;
        let alive = with_instance(stage, instance, |stage, id| {
            let own = stage.emitters().filter(|emitter| emitter.instance() == Some(id));
            Ok((!stage.is_finished(id)).then(|| own.map(|emitter| emitter.counts().alive).sum()))
        })?;
        let stale = || Failure::argument(format!("instance {instance:#x} is not playing on this stage"));
        count.set(alive.ok_or_else(stale)?);
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ennead_get_instances(
    stage: ennead_stage,
    instances: *mut *const ennead_instance,
    count: *mut usize,
) -> ennead_status {
    report(|| {
        // SAFETY: the host's pointers are as the header describes.
        let instances = unsafe { ArrayOutput::new(instances, count, "instances") }?;
        with_stage(stage, |hosted| {
            hosted.lent.instances = hosted.stage.instances().map(InstanceId::to_bits).collect();
            instances.set(&hosted.lent.instances);
            Ok(())
        })
    })
}
