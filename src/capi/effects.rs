//! Files, and loading and reloading effects.

use std::ffi::{c_char, c_void};

use super::arguments::{ArrayOutput, Output, array, text};
use super::errors::{Failure, Outcome, ennead_status, report};
use super::ids::{ennead_effect, ennead_stage};
use super::registry::with_stage;
use super::values::{LentValues, ennead_value};
use crate::assets::MemoryFiles;
use crate::live::{EffectId, Source};

pub type ennead_origin = i32;
pub const ENNEAD_FROM_DISK: ennead_origin = 0;
pub const ENNEAD_FROM_MEMORY: ennead_origin = 1;
pub const ENNEAD_FROM_BUILTINS: ennead_origin = 2;

fn source(origin: ennead_origin, name: &str, files: &MemoryFiles) -> Outcome<Source> {
    match origin {
        ENNEAD_FROM_DISK => Ok(Source::file(name)),
        ENNEAD_FROM_MEMORY => Ok(Source::memory(name, files)),
        ENNEAD_FROM_BUILTINS => Ok(Source::builtin(name)?),
        other => Err(Failure::argument(format!("`origin` must be one of ENNEAD_FROM_*, not {other}"))),
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ennead_set_file(
    stage: ennead_stage,
    name: *const c_char,
    bytes: *const c_void,
    size: usize,
) -> ennead_status {
    report(|| {
        // SAFETY: the host's pointers are as the header describes.
        let (name, bytes) = unsafe { (text(name, "name")?, array(bytes.cast::<u8>(), size, "bytes")?) };
        with_stage(stage, |hosted| {
            hosted.files.insert(name, bytes);
            Ok(())
        })
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ennead_remove_file(stage: ennead_stage, name: *const c_char) -> ennead_status {
    report(|| {
        // SAFETY: the host's pointer is as the header describes.
        let name = unsafe { text(name, "name") }?;
        let was_there = with_stage(stage, |hosted| Ok(hosted.files.remove(name)))?;
        if was_there { Ok(()) } else { Err(Failure::argument(format!("the stage has no file '{name}'"))) }
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ennead_load(
    stage: ennead_stage,
    origin: ennead_origin,
    name: *const c_char,
    effect: *mut ennead_effect,
) -> ennead_status {
    report(|| {
        // SAFETY: the host's pointers are as the header describes.
        let (effect, name) = unsafe { (Output::new(effect, "effect")?, text(name, "name")?) };
        let id = with_stage(stage, |hosted| Ok(hosted.stage.load(source(origin, name, &hosted.files)?)?))?;
        effect.set(id.to_bits());
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn ennead_unload(stage: ennead_stage, effect: ennead_effect) -> ennead_status {
    report(|| with_stage(stage, |hosted| Ok(hosted.stage.unload(EffectId::from_bits(effect))?)))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ennead_get_parameters(
    stage: ennead_stage,
    effect: ennead_effect,
    values: *mut *const ennead_value,
    count: *mut usize,
) -> ennead_status {
    report(|| {
        // SAFETY: the host's pointers are as the header describes.
        let values = unsafe { ArrayOutput::new(values, count, "values") }?;
        with_stage(stage, |hosted| {
            hosted.lent.parameters = LentValues::new(&hosted.stage.parameters(EffectId::from_bits(effect))?);
            values.set(hosted.lent.parameters.as_slice());
            Ok(())
        })
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ennead_reload(
    stage: ennead_stage,
    effect: ennead_effect,
    reloaded: *mut bool,
) -> ennead_status {
    report(|| {
        // SAFETY: the host's pointer is as the header describes.
        let reloaded = unsafe { Output::new(reloaded, "reloaded") }?;
        reloaded.set(with_stage(stage, |hosted| Ok(hosted.stage.reload(EffectId::from_bits(effect))?))?);
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ennead_reload_from(
    stage: ennead_stage,
    effect: ennead_effect,
    origin: ennead_origin,
    name: *const c_char,
) -> ennead_status {
    report(|| {
        // SAFETY: the host's pointer is as the header describes.
        let name = unsafe { text(name, "name") }?;
        with_stage(stage, |hosted| {
            Ok(hosted.stage.reload_from(EffectId::from_bits(effect), source(origin, name, &hosted.files)?)?)
        })
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ennead_reload_if_saved(stage: ennead_stage, reloaded: *mut bool) -> ennead_status {
    report(|| {
        // SAFETY: the host's pointer is as the header describes.
        let reloaded = unsafe { Output::new(reloaded, "reloaded") }?;
        reloaded.set(with_stage(stage, |hosted| Ok(hosted.stage.reload_if_saved()?))?);
        Ok(())
    })
}
