//! A host, for the tests.

use std::ffi::{CStr, CString, c_char};
use std::mem::MaybeUninit;

use crate::capi::effects::*;
use crate::capi::errors::*;
use crate::capi::events::*;
use crate::capi::ids::*;
use crate::capi::instances::*;
use crate::capi::lists::ennead_draw_list;
use crate::capi::options::*;
use crate::capi::stages::*;
use crate::capi::values::*;
use crate::capi::view::ennead_view;

/// One lasting particle in each step.
pub const STEADY: &str = "fx.emitter { rate = 60, init = { lifetime = 100 } }";

pub fn string(text: *const c_char) -> String {
    unsafe { CStr::from_ptr(text) }.to_str().unwrap().to_owned()
}

pub fn slice<'a, T>(start: *const T, count: usize) -> &'a [T] {
    assert_eq!(start.is_null(), count == 0);
    if count == 0 { &[] } else { unsafe { std::slice::from_raw_parts(start, count) } }
}

pub fn last_error<'a>() -> &'a ennead_error {
    unsafe { &*ennead_last_error() }
}

#[track_caller]
pub fn ok(status: ennead_status) {
    assert_eq!(status, ENNEAD_OK, "{}", string(last_error().text));
}

/// What a call that must succeed puts in its output.
#[track_caller]
pub fn output<T>(call: impl FnOnce(*mut T) -> ennead_status) -> T {
    let mut place = MaybeUninit::uninit();
    ok(call(place.as_mut_ptr()));
    unsafe { place.assume_init() }
}

pub fn value(name: &'static CStr, r#type: ennead_value_type) -> ennead_value {
    ennead_value { name: name.as_ptr(), r#type, vector: [0.0; 4], number: 0.0, text: std::ptr::null() }
}

pub fn number(name: &'static CStr, number: f64) -> ennead_value {
    ennead_value { number, ..value(name, ENNEAD_VALUE_NUMBER) }
}

pub struct Host(pub ennead_stage);

impl Host {
    pub fn new() -> Self {
        Self::with(&ennead_default_options())
    }

    pub fn with(options: &ennead_options) -> Self {
        Self(output(|stage| unsafe { ennead_create_stage(options, stage) }))
    }

    pub fn set_file(&self, name: &str, bytes: impl AsRef<[u8]>) -> CString {
        let (name, bytes) = (CString::new(name).unwrap(), bytes.as_ref());
        ok(unsafe { ennead_set_file(self.0, name.as_ptr(), bytes.as_ptr().cast(), bytes.len()) });
        name
    }

    #[track_caller]
    pub fn load(&self, name: &str, script: &str) -> ennead_effect {
        let name = self.set_file(name, script);
        output(|effect| unsafe { ennead_load(self.0, ENNEAD_FROM_MEMORY, name.as_ptr(), effect) })
    }

    #[track_caller]
    pub fn play_with(&self, effect: ennead_effect, def: &ennead_play_def) -> ennead_instance {
        output(|instance| unsafe { ennead_play(self.0, effect, def, instance) })
    }

    #[track_caller]
    pub fn play(&self, effect: ennead_effect) -> ennead_instance {
        self.play_with(effect, &ennead_default_play())
    }

    #[track_caller]
    pub fn steps(&self, count: usize) {
        (0..count).for_each(|_| ok(ennead_step(self.0)));
    }

    pub fn particles(&self) -> u64 {
        output(|count| unsafe { ennead_count_particles(self.0, count) })
    }

    #[track_caller]
    pub fn particles_of(&self, instance: ennead_instance) -> u64 {
        output(|count| unsafe { ennead_count_particles_of(self.0, instance, count) })
    }

    pub fn is_finished(&self, instance: ennead_instance) -> bool {
        output(|finished| unsafe { ennead_is_finished(self.0, instance, finished) })
    }

    pub fn poll(&self) -> Option<ennead_event> {
        let mut event = MaybeUninit::uninit();
        let status = unsafe { ennead_poll_event(self.0, event.as_mut_ptr()) };
        (status != ENNEAD_NO_EVENT).then(|| {
            ok(status);
            unsafe { event.assume_init() }
        })
    }

    /// The type, instance and text of each waiting event.
    pub fn events(&self) -> Vec<(ennead_event_type, ennead_instance, String)> {
        std::iter::from_fn(|| self.poll().map(|event| (event.r#type, event.instance, string(event.text))))
            .collect()
    }

    pub fn draw(&self, view: &ennead_view) -> ennead_draw_list {
        output(|list| unsafe { ennead_draw(self.0, view, list) })
    }
}

impl Drop for Host {
    fn drop(&mut self) {
        assert!(ennead_destroy_stage(self.0) == ENNEAD_OK || std::thread::panicking());
    }
}
