//! Sharing out the window's events among the panels, the shortcuts and the script.

use std::time::Instant;

use glam::{DVec2, Vec2};
use kiss3d::egui::{Context, LayerId, Order, pos2};
use kiss3d::event::{Action as Motion, Key, MouseButton, WindowEvent};
use kiss3d::window::Window;

use crate::live::Source;
use crate::live::session::Command;
use crate::runtime::Input;
use crate::viewer::actions::Action;
use crate::viewer::camera::Orbit;
use crate::viewer::inspect::Selection;
use crate::viewer::keyboard::{Buttons, Keyboard, is_edit_shortcut};
use crate::viewer::open_script::OpenScript;
use crate::viewer::overlay::Overlay;
use crate::viewer::scrolling::Scrolling;
use crate::viewer::window::poll_events;

/// A press that moves further than this, in points, is a drag of the camera.
const CLICK_SLACK: f32 = 4.0;

#[derive(Default)]
pub(super) struct Listener {
    cursor: Vec2,
    /// The cursor's last place over the scene, and what the script was told of it.
    aim: Option<Vec2>,
    told: Option<Input>,
    keyboard: Keyboard,
    scrolling: Scrolling,
    mouse_buttons: Buttons,
    clicked_at: Option<Vec2>,
    /// A press landed on a panel, and the drag is its own wherever it goes.
    is_panel_drag: bool,
    /// The button that is dragging the scene.
    scene_drag: Option<MouseButton>,
}

impl Listener {
    /// Another script has been opened, which has yet to hear where the mouse is.
    pub fn greet(&mut self) {
        self.told = None;
    }

    pub fn listen(
        &mut self,
        window: &mut Window,
        overlay: &mut Overlay,
        orbit: &Orbit,
        script: &OpenScript,
    ) -> Vec<Action> {
        poll_events(window);
        let (mut actions, egui, lens) = (Vec::new(), &overlay.context().clone(), orbit.lens(window));
        let is_typing = egui.egui_wants_keyboard_input();
        let tell_aim = |listener: &mut Self, actions: &mut Vec<Action>| {
            // Until a script is shown, only it knows its camera.
            let pointer = |aim| script.has_loaded.then(|| lens.pointer(aim));
            let input =
                listener.aim.map(|aim| Input::Mouse { mouse: lens.mouse(aim), pointer: pointer(aim) });
            if input != listener.told {
                listener.told.clone_from(&input);
                actions.extend(input.map(|input| Action::Send(Command::Input(input))));
            }
        };
        for mut event in window.events().iter() {
            // Otherwise kiss3d keeps it for a frame of its own, which never comes.
            event.inhibited = true;
            if let WindowEvent::Key(.., modifiers)
            | WindowEvent::CursorPos(.., modifiers)
            | WindowEvent::MouseButton(.., modifiers) = event.value
            {
                self.keyboard.note_modifiers(modifiers, &mut actions);
            }
            if self.is_for_panels(event.value, egui, is_typing) {
                overlay.hear(event.value, window);
            }
            match event.value {
                WindowEvent::Close => actions.push(Action::Close),
                WindowEvent::CursorPos(x, y, _) => {
                    let to = Vec2::new(x as f32, y as f32) / window.scale_factor() as f32;
                    let from = std::mem::replace(&mut self.cursor, to);
                    actions.extend(self.scene_drag.map(|button| match button {
                        MouseButton::Button1 => Action::TurnCamera(to - from),
                        _ => Action::ShiftCamera(lens.pointer(from) - lens.pointer(to)),
                    }));
                    self.clicked_at.take_if(|at| at.distance(self.cursor) > CLICK_SLACK);
                    if !(self.is_panel_drag || self.is_over_panel(egui)) {
                        self.aim = Some(self.cursor);
                    }
                }
                WindowEvent::MouseButton(button, motion, _) => {
                    let (is_down, is_left) = (motion == Motion::Press, button == MouseButton::Button1);
                    // A click that closes a menu belongs to the menu.
                    let is_taken = self.is_over_panel(egui) || egui.any_popup_open();
                    self.is_panel_drag = is_down && (is_taken || is_left && self.is_over_handle(egui));
                    if self.is_panel_drag {
                        continue;
                    }
                    self.scene_drag = is_down.then_some(button);
                    if is_left
                        && let Some(at) =
                            std::mem::replace(&mut self.clicked_at, is_down.then_some(self.cursor))
                    {
                        actions.push(Action::Select(Selection::Under(at, lens)));
                    }
                    // Looking around a paused scene must not pile up clicks for the next step.
                    if let Some(name) = button_name(button).filter(|_| !(is_down && script.status.paused)) {
                        tell_aim(self, &mut actions);
                        self.mouse_buttons.tell(name.into(), is_down, &mut actions);
                    }
                }
                WindowEvent::Scroll(x, y, modifiers) => {
                    let points =
                        self.scrolling.points(DVec2::new(x, y), window.scale_factor(), Instant::now());
                    if self.is_over_panel(egui) {
                        overlay.scroll(points, modifiers);
                    } else {
                        actions.push(Action::ZoomCamera(points.y, lens.pointer(self.cursor)));
                    }
                }
                WindowEvent::Char(letter) if self.keyboard.is_command() => {
                    let is_for_field = self.keyboard.hear_command(letter, is_typing, &mut actions);
                    if is_for_field {
                        overlay.hear_shortcut(letter, self.keyboard.is_shifted());
                    }
                }
                WindowEvent::Key(key, motion, _) => {
                    self.keyboard.hear_key(key, motion == Motion::Press, is_typing, &mut actions)
                }
                _ => {}
            }
        }
        // The point under a still mouse moves with the camera.
        tell_aim(self, &mut actions);
        actions
            .extend(window.canvas().take_dropped_files().pop().map(|path| Action::Open(Source::file(path))));
        actions
    }

    fn is_for_panels(&self, event: WindowEvent, egui: &Context, is_typing: bool) -> bool {
        match event {
            WindowEvent::Char(_) => !self.keyboard.is_command(),
            WindowEvent::Key(key, _, modifiers) => {
                let is_answer = matches!(key, Key::Return | Key::NumpadEnter)
                    && egui.memory(|memory| memory.top_modal_layer().is_some());
                // Tab and the arrows would otherwise move egui's focus, and take the keyboard.
                !is_edit_shortcut(key, modifiers)
                    && (is_typing || is_answer || (key == Key::Escape && egui.any_popup_open()))
            }
            _ => true,
        }
    }

    fn is_over_panel(&self, egui: &Context) -> bool {
        let layer = egui.layer_id_at(pos2(self.cursor.x, self.cursor.y));
        layer.is_some_and(|layer| layer.order != Order::Background)
    }

    fn is_over_handle(&self, egui: &Context) -> bool {
        let layer = egui.layer_id_at(pos2(self.cursor.x, self.cursor.y));
        layer.is_some_and(|layer| layer.order == Order::Background && layer != LayerId::background())
    }
}

fn button_name(button: MouseButton) -> Option<&'static str> {
    match button {
        MouseButton::Button1 => Some("mouse_left"),
        MouseButton::Button2 => Some("mouse_right"),
        MouseButton::Button3 => Some("mouse_middle"),
        _ => None,
    }
}
