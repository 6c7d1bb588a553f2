//! The options of a stage.

use std::ffi::c_char;
use std::path::PathBuf;

use super::arguments::{array, check_reserved, text};
use super::errors::Outcome;
use crate::limits::Limits;
use crate::options::Options;

#[repr(C)]
pub struct ennead_options {
    pub seed: u64,
    pub hz: f64,
    pub threads: u32,
    pub interpret: bool,
    pub jit: bool,
    pub interpolate: bool,
    pub watch: bool,
    pub confine: bool,
    pub allow: *const *const c_char,
    pub allow_count: usize,
    pub max_particles: usize,
    pub max_memory_mib: usize,
    pub max_data_mib: usize,
    pub max_seconds: f64,
    pub reserved: [u64; 8],
}

#[unsafe(no_mangle)]
pub extern "C" fn ennead_default_options() -> ennead_options {
    let Options { seed, interpret, jit, watch, confine, limits, .. } = Options::default();
    ennead_options {
        seed,
        hz: 60.0,
        threads: 0,
        interpret,
        jit,
        interpolate: true,
        watch,
        confine,
        allow: std::ptr::null(),
        allow_count: 0,
        max_particles: limits.particles,
        max_memory_mib: limits.memory_mib,
        max_data_mib: limits.data_mib,
        max_seconds: limits.seconds,
        reserved: [0; 8],
    }
}

impl ennead_options {
    /// # Safety
    /// `allow` is as [`array`] needs it, and each of its strings as [`text`] does.
    pub unsafe fn read(&self) -> Outcome<Options> {
        check_reserved(&self.reserved, "options")?;
        // SAFETY: the caller vouches for the array and for its strings.
        let allow = unsafe {
            let folders = array(self.allow, self.allow_count, "options->allow")?.iter();
            folders
                .map(|folder| text(*folder, "options->allow[]").map(PathBuf::from))
                .collect::<Outcome<_>>()?
        };
        Ok(Options {
            seed: self.seed,
            hz: Some(self.hz),
            threads: (self.threads > 0).then_some(self.threads as usize),
            interpret: self.interpret,
            jit: self.jit,
            keep_previous: self.interpolate,
            history: false,
            watch: self.watch,
            confine: self.confine,
            allow,
            limits: Limits {
                particles: self.max_particles,
                memory_mib: self.max_memory_mib,
                data_mib: self.max_data_mib,
                seconds: self.max_seconds,
            },
            ..Options::default()
        })
    }
}
