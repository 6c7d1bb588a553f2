//! Mends the pointer events that kiss3d gives egui, which go wrong when frames are slow.

use std::collections::VecDeque;

use kiss3d::egui::{Context, Event, Plugin, Pos2, RawInput};

/// kiss3d reports a notch of the wheel as only 10 points.
const WHEEL_GAIN: f32 = 4.0;

#[derive(Default)]
pub struct PointerQueue {
    waiting: VecDeque<Event>,
    pointer: Option<Pos2>,
}

impl Plugin for PointerQueue {
    fn debug_name(&self) -> &'static str {
        "pointer"
    }

    fn setup(&mut self, context: &Context) {
        // A press and its release are a frame apart here, however long a frame takes.
        context.options_mut(|options| options.input_options.max_click_duration = f64::INFINITY);
    }

    fn input_hook(&mut self, _: &Context, input: &mut RawInput) {
        self.waiting.extend(input.events.drain(..));
        while let Some(mut event) = self.waiting.pop_front() {
            match &mut event {
                Event::PointerMoved(place) => self.pointer = Some(*place),
                // kiss3d stamps a press with where the pointer was at the end of the frame.
                Event::PointerButton { pos, .. } => *pos = self.pointer.unwrap_or(*pos),
                Event::MouseWheel { delta, .. } => *delta *= WHEEL_GAIN,
                _ => {}
            }
            // A slider misses a press that is released within the same frame.
            let is_button = matches!(event, Event::PointerButton { .. });
            input.events.push(event);
            if is_button {
                break;
            }
        }
    }
}
