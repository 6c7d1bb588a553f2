//! The game in `examples/love` runs in LÖVE, and shows what `ennead render` does.
//!
//!     src/capi/build.sh --debug
//!     xvfb-run -a -s '-screen 0 1280x720x24 -noreset' cargo test --test love -- --ignored

#![cfg(all(target_os = "linux", feature = "viewer"))]

#[path = "../common/mod.rs"]
mod common;
#[path = "../picture/mod.rs"]
mod picture;

use std::path::Path;
use std::process::Command;
use std::sync::{Mutex, MutexGuard, PoisonError};

use common::running::{Running, eventually};
use common::{Folder, Outcome};
use picture::{BLUE, CLEAR, GREEN, Picture, RED, render_in};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
/// The game's window, and the scene that shows as much.
const SIZE: &str = "960x540";
const SCENE: &str =
    "fx.scene { background = '#000', bloom = 0, camera = { position = vec3(0, 0, 100), height = 18 } }";

/// A copy of the game, with the header and the library beside it as the manual says.
struct Game {
    folder: Folder,
    _turn: MutexGuard<'static, ()>,
}

impl Game {
    fn new() -> Game {
        // Windows would cover each other, and there is one pointer.
        static TURN: Mutex<()> = Mutex::new(());
        let library = Path::new(env!("CARGO_BIN_EXE_ennead")).with_file_name("c").join("libennead.so");
        assert!(library.is_file(), "{} is missing; src/capi/build.sh builds it", library.display());
        let (folder, _turn) = (Folder::empty(), TURN.lock().unwrap_or_else(PoisonError::into_inner));
        let sources = ["examples/love/.", "include/ennead.h"].map(|name| Path::new(ROOT).join(name));
        Outcome::of(Command::new("cp").arg("-r").args(sources).arg(folder.root())).success();
        std::os::unix::fs::symlink(library, folder.path("libennead.so")).unwrap();
        Game { folder, _turn }
    }

    fn love(&self, game: &str) -> Command {
        let mut love = Command::new("love");
        love.arg(self.folder.path(game)).current_dir(self.folder.root());
        love.env("XDG_DATA_HOME", self.folder.path("saves")).env("SDL_VIDEODRIVER", "x11");
        love
    }

    /// Puts `driver.lua` in charge, with this Lua as its scenario.
    fn script(&self, scenario: &str) {
        std::fs::rename(self.folder.path("main.lua"), self.folder.path("played.lua")).unwrap();
        self.folder.write("main.lua", include_str!("driver.lua"));
        self.folder.write("scenario.lua", format!("local driver, game, ennead = ... {scenario}"));
    }

    /// Gives what the scenario prints.
    #[track_caller]
    fn play(&self, scenario: &str) -> String {
        self.script(scenario);
        Outcome::of(&mut self.love("")).success().stdout
    }

    /// The share of the light in `ennead render`'s picture of `main.lua` that is out of place in a photograph.
    #[track_caller]
    fn misplaced(&self, photograph: &str, effect: &str, flags: &[&str]) -> f64 {
        self.folder.write("main.lua", self.folder.read(effect));
        let ours = render_in(&self.folder, &[&["--size", SIZE], flags].concat());
        ours.misplaced_in(&Picture::open(&self.folder, photograph))
    }
}

#[test]
#[ignore = "needs a display, LÖVE and the C library"]
fn a_click_shows_the_explosion_that_ennead_renders() {
    let game = Game::new();
    // On black and with no score, as the effect alone is. The game shows the step before, and blends from it.
    game.play(
        "require('city').draw, love.graphics.print = function() end, function() end
        love.mousepressed(480, 270)
        driver.steps(1)
        for _, name in ipairs { '0.25', '0.5', '0.75', '1' } do
            driver.steps(15)
            driver.photograph(name .. '.png')
        end",
    );
    for time in ["0.25", "0.5", "0.75", "1"] {
        let [same, other] = ["1", "2"].map(|seed| {
            game.misplaced(&format!("{time}.png"), "effects/explosion.lua", &["--time", time, "--seed", seed])
        });
        assert!(
            same < 0.04 && other > 0.3,
            "at {time} s, {same} is out of place, and {other} with another seed"
        );
    }
}

#[test]
#[ignore = "needs a display, LÖVE and the C library"]
fn the_binding_draws_images_meshes_and_blends_through_the_games_transform() {
    let game = Game::new();
    let quarter = |x: u32, y: u32| image::Rgba([[RED, GREEN], [BLUE, CLEAR]][y as usize / 4][x as usize / 4]);
    image::RgbaImage::from_fn(8, 8, quarter).save(game.folder.path("image.png")).unwrap();
    let looks = "for i, look in {
            { sprite = 'image.png', filter = 'nearest' },
            { sprite = 'disc', blend = 'multiply', order = 1 },
            { mesh = mesh.cube(), texture = 'image.png', filter = 'nearest', lit = false },
            { sprite = 'smoke' },
            { mesh = mesh.quad(), blend = 'add', lit = false },
            { sprite = false, order = 1, trail = { width = 2, texture = 'image.png', tile = 2 } },
        } do
            local place, way = vec3(3 * i - 12, -3, -i), vec3(0, 10, 0)
            look.soft = false
            fx.emitter(look):emit(1, { size = 5, position = place, velocity = way, spin = way / 5, angle = 0.3, color = '#cb9' })
        end";
    game.folder.write("looks.lua", format!("{SCENE} {looks}"));
    game.play(
        "local stage = ennead.new_stage { pixels_per_unit = 10, interpolate = false }
        stage:load('looks.lua'):play { x = 60, y = 90, seed = 0 }
        stage:update(0.5)
        driver.photograph('looks.png', function()
            require('film').expose(function()
                love.graphics.translate(300, 0)
                love.graphics.scale(3)
                stage:draw()
            end)
        end)",
    );
    let misplaced = game.misplaced("looks.png", "looks.lua", &["--time", "0.5"]);
    assert!(misplaced < 0.03, "{misplaced} is out of place");
}

#[test]
#[ignore = "needs a display, LÖVE and the C library"]
fn an_explosion_tells_the_game_of_its_hits() {
    // The first burst reaches 2 units of 30 pixels, and a meteor's radius is 12. No shard bursts for 0.45 s.
    let printed = Game::new().play(
        "for _, x in ipairs { 300 - 71, 300 + 73, 900 } do game.add_meteor(x, 200, 0, 0) end
        love.mousepressed(300, 200)
        driver.steps(5)
        print(game.shot_down, game.meteors[1].x, game.meteors[2].x)

        local stage, hits, others = ennead.new_stage {}, 0, {}
        local shell = stage:load('effects/explosion.lua'):play { params = { shards = 5 } }
        stage:update(4)
        for event in stage:events() do
            assert(event.instance == shell)
            if event.name == 'hit' then hits = hits + 1 else others[#others + 1] = event.type end
        end
        print(hits, table.concat(others), shell:is_finished(), stage:count())",
    );
    assert_eq!(printed, "1\t373\t900\n6\tfinished\ttrue\t0\n");
}

#[test]
#[ignore = "needs a display, LÖVE and the C library"]
fn the_binding_passes_values_both_ways_and_raises_errors() {
    let game = Game::new();
    game.folder.write(
        "echo.lua",
        "local params, e = fx.params { size = 1, word = { 'a', choices = { 'a', 'b' } } }, fx.emitter {}
        fx.on('ask', function(ask) fx.send('answer', { at = e:to_world(ask.at * params.size), yes = ask.yes, word = params.word }) end)
        fx.on('fail', function() error('on purpose') end)",
    );
    let printed = game.play(
        "local stage = ennead.new_stage { pixels_per_unit = 10 }
        local effect = stage:load('echo.lua')
        local echo = effect:play { x = 100, y = 50, angle = math.pi / 2, scale = 2, params = { word = 'b' } }
        local function answer()
            echo:send('ask', { at = { 1, 0, 0 }, yes = true })
            stage:update(1 / 60)
            for event in stage:events() do
                local x, y = event:locate(event.values.at)
                print(('%.0f %.0f %.0f'):format(x, y, event.scale), event.values.yes, event.values.word)
            end
        end
        answer()
        echo:set('size', 3) echo:set_position(0, 7) echo:set_angle(0) echo:set_scale(1) echo:set_speed(1)
        stage:update(1 / 60)
        answer()
        echo:send('fail')
        stage:update(1 / 60)
        for event in stage:events() do print(event.type, event.message:match('echo.lua:%d: on purpose')) end
        echo:kill()
        print(effect:parameters().word, (pcall(echo.stop, echo)), select(2, pcall(effect.play, effect, { sacle = 2 })))
        effect:unload()
        stage:release()
        print((pcall(stage.update, stage, 1)))",
    );
    let wanted = [
        "100 70 20\ttrue\tb",
        "30 7 10\ttrue\tb",
        "failed\techo.lua:3: on purpose",
        "a\tfalse\tthere is no option named 'sacle'",
        "false",
    ];
    assert_eq!(printed.lines().collect::<Vec<_>>(), wanted);
}

#[test]
#[ignore = "needs a display, LÖVE and the C library"]
fn a_game_in_an_archive_loads_its_effects_from_memory() {
    let game = Game::new();
    game.folder.write("effects/parts/count.lua", "return 12");
    game.folder.write("effects/explosion.lua", "fx.emitter {}:emit(require('parts.count'))");
    game.script("love.mousepressed(1, 1) driver.steps(1) print(game.stage:count())");
    let mut zip = Command::new("zip");
    Outcome::of(zip.args(["-qr", "game.love", ".", "-x", "libennead.so"]).current_dir(game.folder.root()))
        .success();
    std::fs::remove_dir_all(game.folder.path("effects")).unwrap();
    assert_eq!(Outcome::of(&mut game.love("game.love")).success().stdout, "12\n");
}

#[test]
#[ignore = "needs a display, LÖVE and the C library"]
fn the_manuals_game_draws() {
    let (game, page) = (Game::new(), include_str!("../../docs/love.md"));
    let block = |fence: &str| page.split_once(fence).unwrap().1.split_once("```").unwrap().0;
    game.folder.write("effects/sparks.lua", block("```lua\n"));
    game.folder.write("main.lua", block("```lua main.lua\n"));
    std::fs::remove_file(game.folder.path("conf.lua")).unwrap();
    game.play("love.mousepressed(200, 150) driver.steps(10) driver.photograph('sparks.png')");
    let picture = Picture::open(&game.folder, "sparks.png").0;
    let lit: Vec<_> = picture.enumerate_pixels().filter(|(_, _, pixel)| pixel[0] > 100).collect();
    // No spark is faster than 9 units of 32 pixels a second.
    let is_near = |&(x, y, _): &(u32, u32, _)| {
        (f64::from(x) - 200.0).hypot(f64::from(y) - 150.0) < 9.0 * 32.0 / 6.0 + 12.0
    };
    assert!(lit.len() > 500 && lit.iter().all(is_near), "{} pixels are lit", lit.len());
}

#[test]
#[ignore = "needs a display, LÖVE and the C library"]
fn a_save_changes_the_running_game_and_a_broken_one_does_not_stop_it() {
    let game = Game::new();
    let disc = |color: &str| {
        let look = format!("sprite = 'disc', order = 9, process = function(p) p.color = {color} end");
        game.folder.write("effects/explosion.lua", format!("fx.params {{ shards = 0, tint = '#fff' }} fx.emitter {{ {look} }}:emit(1, {{ lifetime = 1e9, size = 3 }})"));
    };
    disc("vec3(1, 0, 0)");
    let running = Running::start(&mut game.love(""));
    let xdotool = |line: &str| Outcome::of(Command::new("xdotool").args(line.split(' '))).stdout;
    let search = format!("search --all --onlyvisible --pid {} --name Meteors", running.child.id());
    let window = eventually("the window", || xdotool(&search).lines().next().map(str::to_owned));
    let sees = |what: &str, is_there: &dyn Fn(&image::RgbImage) -> bool| {
        eventually(what, || {
            let png = Command::new("import").args(["-silent", "-window", &window, "png:-"]).output().unwrap();
            image::load_from_memory(&png.stdout).ok().filter(|picture| is_there(&picture.to_rgb8()))
        })
    };
    // Only the message of an error is in this colour, under the score.
    let has_error = |picture: &image::RgbImage| {
        (16..300).any(|x| (40..60).any(|y| matches!(picture[(x, y)].0, [250..=255, 125..=130, 100..=105])))
    };

    sees("the sky", &|picture| picture[(600, 300)][2] > 10);
    xdotool(&format!("windowfocus --sync {window} mousemove --window {window} 600 300 sleep 0.3 click 1"));
    sees("a red disc", &|picture| picture[(600, 300)].0 == [255, 0, 0]);
    disc("vec3(0, 1, 0)");
    sees("the same disc in green", &|picture| picture[(600, 300)].0 == [0, 255, 0]);
    disc("vec3(0, 0");
    sees("an error over the green disc", &|picture| {
        has_error(picture) && picture[(600, 300)].0 == [0, 255, 0]
    });
    disc("vec3(0, 0, 1)");
    sees("a blue disc and no error", &|picture| !has_error(picture) && picture[(600, 300)].0 == [0, 0, 255]);
}
