//! Runs egui: gives it the window's events, and draws it over the picture.

use std::collections::VecDeque;
use std::time::Instant;

use kiss3d::egui::{self, Context, Event, PointerButton, Pos2, pos2, vec2};
use kiss3d::event::{Action, Key, Modifiers, MouseButton, TouchAction, WindowEvent};
use kiss3d::renderer::EguiRenderer;
use kiss3d::window::Window;

use crate::viewer::clipboard::Clipboard;

pub(super) struct Overlay {
    renderer: EguiRenderer,
    began: Instant,
    waiting: VecDeque<Event>,
    pointer: Pos2,
    pub clipboard: Clipboard,
    /// The finger that stands for the pointer.
    finger: Option<u64>,
}

impl Overlay {
    /// Call it once a window is open.
    pub fn new() -> Self {
        let renderer = EguiRenderer::new();
        // A press and its release are a frame apart here, however long a frame takes.
        renderer.context().options_mut(|options| options.input_options.max_click_duration = f64::INFINITY);
        // The scale is the window's, which each frame sets.
        renderer.context().options_mut(|options| options.zoom_with_keyboard = false);
        Self {
            renderer,
            began: Instant::now(),
            waiting: VecDeque::new(),
            pointer: Pos2::ZERO,
            clipboard: Clipboard::default(),
            finger: None,
        }
    }

    pub fn context(&self) -> &Context {
        self.renderer.context()
    }

    pub fn hear(&mut self, event: WindowEvent, window: &Window) {
        let point = |x: f64, y: f64| pos2(x as f32, y as f32) / window.scale_factor() as f32;
        match event {
            WindowEvent::CursorPos(x, y, _) => self.point_at(point(x, y)),
            WindowEvent::MouseButton(button, action, held) => {
                self.press(button, action == Action::Press, held)
            }
            WindowEvent::Touch(finger, x, y, action, held)
                if self.finger.is_none_or(|first| first == finger) =>
            {
                self.point_at(point(x, y));
                let is_down = matches!(action, TouchAction::Start | TouchAction::Move);
                if std::mem::replace(&mut self.finger, is_down.then_some(finger)).is_some() != is_down {
                    self.press(MouseButton::Button1, is_down, held);
                }
            }
            WindowEvent::Char(letter) if !letter.is_control() => {
                self.waiting.push_back(Event::Text(letter.into()))
            }
            WindowEvent::Key(key, action, held) => {
                let key = if key == Key::Back {
                    Some(egui::Key::Backspace)
                } else {
                    egui::Key::from_name(&format!("{key:?}"))
                };
                let (pressed, modifiers) = (action == Action::Press, modifiers(held));
                self.waiting.extend(key.map(|key| Event::Key {
                    key,
                    physical_key: None,
                    pressed,
                    repeat: false,
                    modifiers,
                }));
            }
            _ => {}
        }
    }

    pub fn scroll(&mut self, points: glam::Vec2, held: Modifiers) {
        self.waiting.push_back(Event::MouseWheel {
            unit: egui::MouseWheelUnit::Point,
            delta: vec2(points.x, points.y),
            phase: egui::TouchPhase::Move,
            modifiers: modifiers(held),
        });
    }

    /// A letter that was typed with Ctrl or Command.
    pub fn hear_shortcut(&mut self, letter: char, is_shifted: bool) {
        self.waiting.extend(self.clipboard.shortcut(letter, is_shifted));
    }

    fn point_at(&mut self, point: Pos2) {
        self.pointer = point;
        self.waiting.push_back(Event::PointerMoved(point));
    }

    fn press(&mut self, button: MouseButton, pressed: bool, held: Modifiers) {
        let button = match button {
            MouseButton::Button1 => PointerButton::Primary,
            MouseButton::Button2 => PointerButton::Secondary,
            MouseButton::Button3 => PointerButton::Middle,
            _ => return,
        };
        self.waiting.push_back(Event::PointerButton {
            pos: self.pointer,
            button,
            pressed,
            modifiers: modifiers(held),
        });
    }

    /// Lays out one frame.
    pub fn show(&mut self, window: &Window, ui: impl FnOnce(&Context)) {
        // A slider misses a press that is released within the same frame.
        let first_press = self.waiting.iter().position(|event| matches!(event, Event::PointerButton { .. }));
        // Escape takes a field's focus as its frame begins, and so would overtake what was typed before it.
        let is_escape =
            |event: &Event| matches!(event, Event::Key { key: egui::Key::Escape, pressed: true, .. });
        let later_escape = self.waiting.iter().skip(1).position(is_escape);
        let last = first_press.into_iter().chain(later_escape).min();
        let events = self.waiting.drain(..last.map_or(self.waiting.len(), |at| at + 1)).collect();
        let scale = window.scale_factor() as f32;
        let size = vec2(window.width() as f32, window.height() as f32) / scale;
        self.context().set_pixels_per_point(scale);
        self.renderer.begin_frame(egui::RawInput {
            events,
            screen_rect: Some(egui::Rect::from_min_size(Pos2::ZERO, size)),
            time: Some(self.began.elapsed().as_secs_f64()),
            ..Default::default()
        });
        ui(self.context());
        self.clipboard.collect(self.renderer.context());
        self.renderer.end_frame();
    }

    pub fn draw(&mut self, window: &Window, target: &wgpu::TextureView) {
        let size = target.texture().size();
        self.renderer.render(target, target, size.width, size.height, window.scale_factor() as f32);
    }
}

fn modifiers(held: Modifiers) -> egui::Modifiers {
    let (ctrl, mac_cmd) =
        (held.contains(Modifiers::Control), cfg!(target_os = "macos") && held.contains(Modifiers::Super));
    let command = if cfg!(target_os = "macos") { mac_cmd } else { ctrl };
    egui::Modifiers {
        alt: held.contains(Modifiers::Alt),
        shift: held.contains(Modifiers::Shift),
        ctrl,
        mac_cmd,
        command,
    }
}
