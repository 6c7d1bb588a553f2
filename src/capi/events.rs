//! Events and messages, as the host sees them.

use std::ffi::c_char;

use super::arguments::start_of;
use super::errors::{Failure, ennead_error};
use super::ids::ennead_instance;
use super::texts::Texts;
use super::values::{LentValues, ennead_value};
use crate::effect::Pose;
use crate::options::Message;
use crate::runtime::{Event, InstanceId};

pub type ennead_event_type = i32;
pub const ENNEAD_EVENT_SENT: ennead_event_type = 1;
pub const ENNEAD_EVENT_FINISHED: ennead_event_type = 2;
pub const ENNEAD_EVENT_FAILED: ennead_event_type = 3;
pub const ENNEAD_EVENT_PRINT: ennead_event_type = 4;
pub const ENNEAD_EVENT_WARNING: ennead_event_type = 5;

#[repr(C)]
pub struct ennead_event {
    pub r#type: ennead_event_type,
    pub instance: ennead_instance,
    pub text: *const c_char,
    pub values: *const ennead_value,
    pub value_count: usize,
    pub position: [f32; 3],
    pub rotation: [f32; 4],
    pub scale: [f32; 3],
    pub error: *const ennead_error,
    pub reserved: [u64; 4],
}

impl ennead_event {
    fn new(r#type: ennead_event_type, instance: Option<InstanceId>, space: Pose) -> Self {
        Self {
            r#type,
            instance: instance.map_or(0, InstanceId::to_bits),
            text: c"".as_ptr(),
            values: std::ptr::null(),
            value_count: 0,
            position: space.position.into(),
            rotation: space.rotation.to_array(),
            scale: space.scale.into(),
            error: std::ptr::null(),
            reserved: [0; 4],
        }
    }
}

/// What the last event points to.
#[derive(Default)]
pub struct LentEvent {
    texts: Texts,
    values: LentValues,
    error: Option<ennead_error>,
}

// SAFETY: its pointers lead only to its own strings and to constants.
unsafe impl Send for LentEvent {}

impl LentEvent {
    pub fn lend_message(&mut self, message: Message) -> ennead_event {
        *self = Self::default();
        let (r#type, text) = match message {
            Message::Print(text) => (ENNEAD_EVENT_PRINT, text),
            Message::Warning(text) => (ENNEAD_EVENT_WARNING, text),
        };
        ennead_event { text: self.texts.lend(&text), ..ennead_event::new(r#type, None, Pose::default()) }
    }

    /// The event points into `self`, which must stay where it is.
    pub fn lend_event(&mut self, event: Event) -> ennead_event {
        *self = Self::default();
        match event {
            Event::Sent { instance, name, values, space } => {
                self.values = LentValues::new(&values);
                ennead_event {
                    text: self.texts.lend(&name),
                    values: start_of(self.values.as_slice()),
                    value_count: values.len(),
                    ..ennead_event::new(ENNEAD_EVENT_SENT, instance, space)
                }
            }
            Event::Finished { instance } => {
                ennead_event::new(ENNEAD_EVENT_FINISHED, Some(instance), Pose::default())
            }
            Event::Failed { instance, fault } => {
                let error = self.error.insert(Failure::from(fault).lend(&mut self.texts));
                let event = ennead_event::new(ENNEAD_EVENT_FAILED, Some(instance), Pose::default());
                ennead_event { text: error.text, error, ..event }
            }
        }
    }
}
