//! Opens the viewer, works its mouse and keys, and looks at it.

use std::process::Command;
use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::common::running::{Running, eventually};
use crate::common::{Folder, Outcome};
use image::RgbImage;

pub const CENTRE: (u32, u32) = (640, 360);
/// Places that one of the cards covers, when it is shown.
pub const SIDEBAR: (u32, u32) = (16, 60);
pub const FIRST_SLIDER_END: (u32, u32) = (240, 133);
/// In a first parameter's number field, clear of its text.
pub const FIRST_FIELD: (u32, u32) = (280, 133);
pub const FAULT_CARD: (u32, u32) = (800, 14);
pub const INSPECTOR: (u32, u32) = (1264, 60);
pub const TRACK_START: (u32, u32) = (229, 683);

pub const WHITE: [u8; 3] = [255; 3];
pub const FIELD_UNDER_POINTER: [u8; 3] = [60, 68, 88];
pub const FIELD_IN_USE: [u8; 3] = [10, 11, 16];

/// A white stage on which the plane z = 0 shows from -5 at the bottom to 5 at the top.
pub fn staged(script: &str) -> String {
    format!(
        "fx.scene {{ background = '#fff', bloom = 0, camera = {{ position = vec3(0, 0, 10), fov = 2 * math.atan(0.5) }} }}
        {script}"
    )
}

/// One lasting disc in the middle, whose colour a hook sets.
pub fn disc(color: &str) -> String {
    staged(&format!(
        "fx.emitter {{ sprite = 'disc', process = function(p) p.color = {color} end }}:emit(1, {{ lifetime = math.huge, size = 2 }})"
    ))
}

pub struct Viewer {
    pub running: Running,
    pub folder: Folder,
    pub window: String,
    _turn: MutexGuard<'static, ()>,
}

pub fn xdotool(line: &str) -> Outcome {
    Outcome::of(Command::new("xdotool").args(line.split(' ')))
}

impl Viewer {
    pub fn open(script: &str, flags: &[&str]) -> Self {
        Self::open_in(Folder::with_script(script), flags, &[])
    }

    pub fn open_in(folder: Folder, flags: &[&str], variables: &[(&str, &str)]) -> Self {
        // There is one pointer and one keyboard.
        static TURN: Mutex<()> = Mutex::new(());
        let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
        let mut command = folder.command(&[&["run", "main.lua"], flags].concat());
        command.envs(variables.iter().copied());
        let running =
            Running::start(command.env_remove("WAYLAND_DISPLAY").env("WINIT_X11_SCALE_FACTOR", "1"));
        let search = format!("search --all --onlyvisible --pid {} --name main.*Ennead", running.child.id());
        let window = eventually("the window", || xdotool(&search).stdout.lines().next().map(str::to_owned));
        xdotool(&format!("windowfocus --sync {window}")).success();
        Self { running, folder, window, _turn }
    }

    pub fn picture(&self) -> RgbImage {
        let png = Command::new("timeout")
            .args(["60", "import", "-silent", "-window", &self.window, "png:-"])
            .output()
            .unwrap();
        image::load_from_memory(&png.stdout).unwrap().into_rgb8()
    }

    #[track_caller]
    pub fn sees(&self, (x, y): (u32, u32), color: [u8; 3]) {
        let is_near = |seen: [u8; 3]| seen.iter().zip(color).all(|(seen, wanted)| seen.abs_diff(wanted) < 8);
        eventually(&format!("{color:?} at {x}, {y}"), || {
            is_near(self.picture().get_pixel(x, y).0).then_some(())
        });
    }

    #[track_caller]
    pub fn sees_a_card(&self, (x, y): (u32, u32)) {
        let is_dark = |seen: [u8; 3]| seen.iter().all(|channel| (10..90).contains(channel));
        eventually(&format!("a card at {x}, {y}"), || {
            is_dark(self.picture().get_pixel(x, y).0).then_some(())
        });
    }

    pub fn point_at(&self, (x, y): (u32, u32)) {
        xdotool(&format!("mousemove --window {} {x} {y}", self.window)).success();
    }

    pub fn click(&self, place: (u32, u32)) {
        self.point_at(place);
        xdotool("sleep 0.3 click 1 sleep 0.3").success();
    }

    pub fn drag(&self, button: u8, from: (u32, u32), to: (u32, u32)) {
        self.point_at(from);
        xdotool(&format!("sleep 0.4 mousedown {button} sleep 0.4")).success();
        self.point_at(to);
        xdotool(&format!("sleep 0.4 mouseup {button} sleep 0.4")).success();
    }

    #[track_caller]
    pub fn finds_in_script(&self, text: &str) {
        eventually(text, || self.folder.read("main.lua").contains(text).then_some(()));
    }

    pub fn press(&self, keys: &str) {
        xdotool(&format!("key {keys}")).success();
    }
}
