//! The cards that float over the scene. They read the script and answer with actions.

mod console;
mod dialogs;
mod emitters;
mod gpu;
mod handles;
mod hooks;
mod inspector;
mod notices;
mod parameters;
mod scale;
mod sidebar;
mod switcher;
mod theme;
mod time_bar;
mod track;

use std::time::{Duration, Instant};

use kiss3d::egui::{Context, Rect, pos2};

use crate::render::Quality;
use crate::viewer::actions::Action;
use crate::viewer::camera::Lens;
use crate::viewer::open_script::OpenScript;
pub(super) use dialogs::Dialog;
use handles::Handles;
use sidebar::Sidebar;
use theme::GAP;
use time_bar::TimeBar;

/// The weight of the latest frame in the smoothed frame time.
const SMOOTHING: f64 = 0.1;

#[derive(Default)]
pub(super) struct Panels {
    pub is_hidden: bool,
    pub shows_help: bool,
    pub is_silent: bool,
    pub dialog: Option<Dialog>,
    /// The side panel's reach from the left, and the time bar's from the bottom.
    pub covered: glam::Vec2,
    pub quality: Quality,
    camera_follows: bool,
    handles: Handles,
    sidebar: Sidebar,
    time_bar: TimeBar,
    announcement: Option<(Instant, String)>,
    frame_seconds: f64,
}

impl Panels {
    pub fn new(context: &Context) -> Self {
        theme::apply(context);
        Self::default()
    }

    pub fn greet(&mut self, script: &OpenScript) {
        self.sidebar.greet(script);
        self.time_bar = TimeBar::default();
    }

    pub fn camera_follows(&self) -> bool {
        self.camera_follows
    }

    pub fn announce(&mut self, text: String) {
        self.announcement = Some((Instant::now(), text));
    }

    /// As `announce`, unless something else has only just been.
    pub fn mention(&mut self, text: String) {
        if self.announcement.as_ref().is_none_or(|(at, _)| at.elapsed() > Duration::from_secs(1)) {
            self.announce(text);
        }
    }

    pub fn note_frame_time(&mut self, time: Duration) {
        self.frame_seconds += (time.as_secs_f64() - self.frame_seconds) * SMOOTHING;
    }

    /// `marker` is where the followed particle is in the window.
    pub fn show(
        &mut self,
        context: &Context,
        script: &OpenScript,
        (lens, marker): (&Lens, Option<glam::Vec2>),
        actions: &mut Vec<Action>,
    ) {
        // Each card takes its side of what is left.
        let mut free: Rect = context.content_rect().shrink(GAP);
        self.covered = glam::Vec2::ZERO;
        if !self.is_hidden {
            free.max.y = self.time_bar.show(context, free, script, self.is_silent, actions).top() - GAP;
            free.min.x = self.sidebar.show(context, free, script, self.frame_seconds, actions).right() + GAP;
            self.covered = glam::vec2(free.min.x, context.content_rect().bottom() - free.max.y);
            if let Some(card) = console::show(context, free, script) {
                free.max.y = card.top() - GAP;
            }
            if let Some(card) = inspector::show(context, free, script, &mut self.camera_follows, actions) {
                free.max.x = card.left() - GAP;
            }
            self.handles.show(context, &script.tuner.parameters, lens, actions);
            if let Some(marker) = marker {
                inspector::mark(context, pos2(marker.x, marker.y));
            }
        }
        notices::faults(context, free, script);
        if !(notices::announcement(context, free, self.announcement.as_ref()) || self.is_hidden) {
            notices::lowered_quality(context, free, self.quality);
        }
        if self.shows_help {
            notices::help(context);
        }
        if let Some(dialog) = &self.dialog {
            dialog.show(context, script, actions);
        }
    }
}
