//! The window: a live session drawn with its panels.
//!
//! This thread only draws and listens. It sends commands to the session, and `feed` brings back
//! snapshots, so nothing that a script does can freeze the window.

mod actions;
mod camera;
mod clipboard;
mod console;
mod feed;
mod flags;
mod fonts;
mod input;
mod inspect;
mod keyboard;
mod left_scripts;
mod mixing;
#[cfg_attr(all(windows, target_env = "gnu"), allow(dead_code))]
mod needle;
mod open_script;
mod overlay;
mod panels;
mod perform;
mod playhead;
mod scrolling;
mod setup;
#[cfg_attr(all(windows, target_env = "gnu"), path = "no_sound_device.rs")]
mod sound_device;
mod speaker;
mod tuner;
mod window;

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::time::{Duration, Instant};

use anyhow::{Result, bail};
use kiss3d::window::Window;

use crate::error::FaultKind;
use crate::live::Recipe;
use crate::options::Message;
use crate::render::{Governor, Quality, Renderer, Sight};
use actions::Action;
use camera::Orbit;
use input::Listener;
use needle::Cue;
use open_script::OpenScript;
use overlay::Overlay;
use panels::Panels;
pub(crate) use setup::Setup;
use speaker::Speaker;

/// The shortest frame, for displays that do not make us wait.
const SHORTEST_FRAME: Duration = Duration::from_millis(3);

struct Viewer {
    script: OpenScript,
    orbit: Orbit,
    listener: Listener,
    panels: Panels,
    governor: Governor,
    speaker: Speaker,
    /// What waits for a field to hand over the number that was typed in it, and for how many more frames.
    deferred: Option<(Action, u8)>,
    is_closed: bool,
    // These two must be dropped before the window.
    overlay: Overlay,
    renderer: Renderer,
    window: Window,
}

/// Shows the effect until the window is closed.
pub(crate) fn run(recipe: Recipe, setup: Setup) -> Result<()> {
    let (mut window, device) = window::open(setup.size, recipe.options.adapter.as_deref())?;
    let failure = device.failure.clone();
    window::silence_panics_after(failure.clone());
    if setup.is_show {
        // On macOS, the application launches only at the first look at its events.
        window::poll_events(&mut window);
        window.set_fullscreen(setup.size.is_none());
        window.hide_cursor(true);
    }
    let (renderer, overlay) = (Renderer::new(device), Overlay::new());
    fonts::install(overlay.context());
    let (panels, script) = (Panels::new(overlay.context()), OpenScript::open(recipe, setup)?);
    let (orbit, listener, governor, speaker, deferred, is_closed) = Default::default();
    let mut viewer = Viewer {
        script,
        orbit,
        listener,
        panels,
        governor,
        speaker,
        deferred,
        is_closed,
        overlay,
        renderer,
        window,
    };
    viewer.greet_script();

    let outcome = catch_unwind(AssertUnwindSafe(|| viewer.run()));
    let Some(cause) = failure.get() else { return outcome.unwrap_or_else(|panic| resume_unwind(panic)) };
    viewer.script.tell_of_unsaved();
    // wgpu cannot free a surface whose last picture was never shown.
    let _ = catch_unwind(AssertUnwindSafe(|| drop(viewer)));
    bail!("the graphics device failed: {cause}")
}

impl Viewer {
    fn run(&mut self) -> Result<()> {
        while !self.is_closed {
            let began = Instant::now();
            self.frame()?;
            if !(self.script.setup.keeps_full_quality || self.renderer.is_unseen) {
                self.governor.note_frame(began.elapsed());
            }
            std::thread::sleep(SHORTEST_FRAME.saturating_sub(began.elapsed()));
            self.panels.note_frame_time(began.elapsed());
        }
        Ok(())
    }

    fn frame(&mut self) -> Result<()> {
        let mix = self.script.shown.mix.clone();
        self.script.refresh();
        if self.script.shown.mix != mix {
            self.renderer.wipe();
        }
        self.play_sound();
        if let Some(emitter) = self.script.take_left_unchanged() {
            self.panels.mention(format!(
                "An edit to the count or init of '{emitter}' shows in new particles only. F4 restarts."
            ));
        }
        if let Some(fault) = self.script.status.load_fault.as_ref().filter(|_| !self.script.has_loaded)
            && fault.kind() == FaultKind::Argument
        {
            // No save can mend a wrong --set.
            return Err(fault.clone().into());
        }
        let fraction = self.script.fraction();
        self.orbit.heed_script(self.script.shown.frame.camera(fraction), self.script.shown.declared_camera);
        let (quality, is_lasting) =
            (self.governor.quality, Self::sight(&self.script, &self.orbit).is_lasting());
        self.panels.quality = if is_lasting { quality.at_full_size() } else { quality };
        self.script.is_building = self.renderer.is_building();
        let followed =
            self.script.shown.inspected.as_ref().and_then(|particle| particle.position_at(fraction));
        if let Some(position) = followed.filter(|_| self.panels.camera_follows()) {
            self.orbit.look_toward(position);
        }

        let mut actions =
            self.listener.listen(&mut self.window, &mut self.overlay, &self.orbit, &self.script);
        let lens = self.orbit.lens(&self.window);
        let marker = followed.and_then(|position| lens.project(position)).map(|(point, _)| point);
        let is_show = self.script.setup.is_show;
        self.overlay.show(&self.window, |context| {
            if !is_show {
                self.panels.show(context, &self.script, (&lens, marker), &mut actions);
            }
        });
        self.deferred.iter_mut().for_each(|(_, frames)| *frames -= 1);
        actions.extend(self.deferred.take_if(|(_, frames)| *frames == 0).map(|(action, _)| action));
        for action in actions.into_iter().filter(|action| !is_show || action.is_for_shows()) {
            if let Err(error) = self.perform(action) {
                self.panels.announce(format!("{error:#}"));
            }
        }
        if !self.overlay.context().input(|input| input.pointer.any_down()) {
            self.script.tuner.let_go();
        }
        self.script.ask_for_snapshot();
        self.draw(self.panels.quality)
    }

    fn play_sound(&mut self) {
        let OpenScript { shown, status, .. } = &self.script;
        let speed = if self.script.is_playing() && !self.panels.is_silent { status.speed } else { 0.0 };
        if let Some(note) = self.speaker.play(Cue { tracks: shown.tracks.clone(), time: status.clock, speed })
        {
            self.script.say(Message::Warning(note.into()));
        }
    }

    fn sight<'a>(script: &'a OpenScript, orbit: &Orbit) -> Sight<'a> {
        Sight { frame: &script.shown.frame, camera: orbit.camera(), fraction: script.fraction() }
    }

    fn draw(&mut self, quality: Quality) -> Result<()> {
        let Self { script, orbit, overlay, renderer, window, .. } = self;
        let shown = &script.shown;
        for frame in shown.strokes.iter().filter(|stroke| script.is_fresh && stroke.time != shown.frame.time)
        {
            renderer.paint(
                window,
                Sight { frame, camera: orbit.camera_for(frame.camera(1.0)), fraction: 1.0 },
                quality,
            );
        }
        renderer.draw(window, Self::sight(script, orbit), quality, |target| overlay.draw(window, target))?;
        if let Some(fault) = shown.frame.fault().cloned().or(renderer.take_fault()) {
            script.note_drawing_fault(fault);
        }
        Ok(())
    }

    fn greet_script(&mut self) {
        self.window.set_title(&format!("{} - Ennead", self.script.title()));
        (self.orbit, self.governor) = Default::default();
        self.renderer.wipe();
        self.listener.greet();
        self.panels.greet(&self.script);
    }
}
