//! The transport controls, driven as the viewer drives them.

use std::net::UdpSocket;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

use super::*;
use crate::live::{Effect, Monitor, Osc, Source};
use crate::options::Options;
use crate::runtime::Input;

const PATIENCE: Duration = Duration::from_secs(60);

/// Passes on the time and the number of births at each step, and pauses before the first.
struct Steps(Sender<(f64, u64)>, AtomicBool);

impl Observer for Steps {
    fn stepped(&self, effect: &Effect) -> bool {
        self.0.send((effect.time(), effect.emitters().map(|emitter| emitter.counts().born).sum())).is_ok()
            && self.1.swap(true, Relaxed)
    }
}

struct Rig {
    session: Session,
    steps: Receiver<(f64, u64)>,
}

impl Rig {
    fn paused(script: &str) -> Self {
        let (send, steps) = channel();
        let recipe = Recipe::new(&Source::text("main.lua", script).0, Options::default(), []);
        let session = Session::start(recipe, Arc::new(Steps(send, false.into()))).unwrap();
        let rig = Self { session, steps };
        assert_eq!(rig.next_step(), (0.0, 0));
        rig.until(|status| status.paused);
        rig
    }

    fn next_step(&self) -> (f64, u64) {
        self.steps.recv_timeout(PATIENCE).unwrap()
    }

    fn send<const N: usize>(&self, commands: [Command; N]) {
        commands.into_iter().for_each(|command| self.session.send(command));
    }

    #[track_caller]
    fn until(&self, is_wanted: impl Fn(&Status) -> bool) -> Status {
        let began = Instant::now();
        loop {
            let status = self.session.status();
            if is_wanted(&status) {
                return status;
            }
            assert!(began.elapsed() < PATIENCE, "{status:?}");
            std::thread::sleep(Duration::from_millis(2));
        }
    }

    fn seek(&self, time: f64) -> Status {
        self.send([Command::Seek(time)]);
        self.until(|status| status.time == time && status.seeking.is_none())
    }
}

fn press(name: &str, down: bool) -> Command {
    Command::Input(Input::Button { name: name.into(), down })
}

#[test]
fn a_paused_effect_steps_and_seeks_both_ways() {
    let rig = Rig::paused("fx.scene { hz = 10 } fx.emitter { rate = 10 }");
    rig.send([Command::Step, Command::Step]);
    assert_eq!([rig.next_step(), rig.next_step()], [(0.1, 1), (0.2, 2)]);
    rig.seek(5.0);
    assert_eq!(rig.seek(1.0).furthest, 5.0);
    rig.send([Command::Step]);
    assert_eq!(rig.next_step(), (1.1, 11));
}

#[test]
fn a_loop_laps_with_the_latest_parameters_throughout() {
    let rig = Rig::paused(
        "fx.scene { hz = 10 } local params = fx.params { each = 1 } local e = fx.emitter {}
        fx.on('step', function() e:emit(params.each) end)",
    );
    rig.seek(0.3);
    rig.send([Command::Set("each".into(), 10.into()), Command::Loop(Some((0.2, 0.4))), Command::Play(true)]);
    assert_eq!([(); 4].map(|()| rig.next_step()), [(0.4, 13), (0.3, 30), (0.4, 40), (0.3, 30)]);
}

#[test]
fn a_value_tuned_later_outlives_going_back() {
    let set = |name: &str, value: i32| Command::Set(name.into(), value.into());
    let looped = [Command::Loop(Some((0.0, 0.1))), Command::Play(true)];
    for (commands, born) in [
        ([set("b", 100), Command::Step], 2 + 110),
        ([press("a", true), Command::Step], 2 + 11),
        ([Command::Restart, Command::Play(true)], 11),
        (looped, 11),
    ] {
        let rig = Rig::paused(
            "fx.scene { hz = 10 } local params = fx.params { a = 1, b = 1 } local e = fx.emitter {}
            fx.on('step', function() e:emit(params.a + params.b) end)",
        );
        rig.seek(0.3);
        rig.send([set("a", 10), Command::Step]);
        assert_eq!(rig.next_step(), (0.4, 6 + 11));
        rig.until(|status| status.time == 0.4);
        rig.seek(0.1);
        rig.send(commands);
        let mut steps = std::iter::repeat_with(|| rig.next_step()).take(600);
        assert!(steps.any(|step| step.1 == born), "{born}");
    }
}

#[test]
fn an_effect_that_has_ended_plays_again() {
    let rig = Rig::paused("fx.emitter { init = { lifetime = 0.1 } }:emit(5)");
    rig.send([Command::PlayAgainWhenEnded, Command::Speed(4.0), Command::Play(true)]);
    let first_lap = std::iter::repeat_with(|| rig.next_step()).take(600).take_while(|step| *step != (0.0, 0));
    assert!((6..100).contains(&first_lap.count()));
    assert_eq!(rig.next_step().1, 5);
}

#[test]
fn a_long_seek_reports_progress_and_can_be_cancelled() {
    let rig = Rig::paused("fx.emitter { rate = 1000 }");
    rig.send([Command::Seek(1e9)]);
    rig.until(|status| status.seeking.is_some_and(|(goal, progress)| goal == 1e9 && progress > 0.0));
    rig.send([Command::CancelSeek]);
    assert!(rig.until(|status| status.seeking.is_none()).time < 1e9);
}

#[test]
fn seeking_back_from_a_fault_clears_it() {
    let rig =
        Rig::paused("fx.emitter { rate = 10, init = function() if fx.time > 1 then error('stop') end end }");
    rig.send([Command::Seek(2.0)]);
    rig.until(|status| status.run_fault.is_some());
    assert!(rig.seek(0.5).run_fault.is_none());
}

#[test]
fn the_mouse_leaves_a_recording_alone_and_a_key_takes_over() {
    let rig =
        Rig::paused("fx.scene { hz = 10 } local e = fx.emitter {} fx.on('key', function() e:emit(1) end)");
    rig.seek(0.2);
    rig.send([press("a", true), press("a", false), Command::Step]);
    assert_eq!(rig.next_step(), (0.3, 1));

    assert!(rig.seek(0.1).is_replaying);
    rig.send([press("mouse_left", true), press("mouse_left", false), Command::Step, Command::Step]);
    assert_eq!([rig.next_step(), rig.next_step()], [(0.2, 0), (0.3, 1)]);

    // Until the status has caught up, it still shows the last seek as just done.
    rig.until(|status| status.time == 0.3);
    rig.seek(0.1);
    rig.send([press("b", true), Command::Step, Command::Step]);
    assert_eq!([rig.next_step(), rig.next_step()], [(0.2, 1), (0.3, 1)]);
}

#[test]
fn it_pauses_on_the_first_nan() {
    let rig = Rig::paused(
        "fx.scene { hz = 10 }
        fx.emitter { name = 'e', rate = 10, process = function(p) if p.id == 3 then p.size = 0 / 0 end end }",
    );
    rig.send([Command::PauseOnNan(true), Command::Play(true)]);
    let status = rig.until(|status| status.nan.is_some());
    assert_eq!((status.paused, status.time, status.nan.unwrap().id), (true, 0.3, 3));
}

#[test]
fn a_refused_value_is_named_and_forgotten_at_the_next() {
    let rig = Rig::paused("local params = fx.params { n = 5, other = 1 } assert(params.n < 8) fx.emitter {}");
    rig.send([Command::Set("n".into(), 10.into())]);
    let fault = rig.until(|status| status.load_fault.is_some()).load_fault.unwrap();
    assert!(fault.message().ends_with("(with n = 10)"), "{fault}");
    rig.send([Command::Set("other".into(), 2.into())]);
    rig.until(|status| status.load_fault.is_none());
    rig.send([Command::Set("n".into(), 11.into())]);
    rig.until(|status| status.load_fault.is_some());
    rig.send([Command::DismissCommandFault]);
    rig.until(|status| status.load_fault.is_none());
}

#[test]
fn a_step_cancelled_for_a_save_that_never_came_is_taken_again() {
    struct Monitors(Sender<Monitor>, Steps);
    impl Observer for Monitors {
        fn stepped(&self, effect: &Effect) -> bool {
            self.0.send(effect.monitor.clone()).is_ok() && self.1.stepped(effect)
        }
    }
    // Its second step hangs, unless it has been loaded again.
    let script = "local is_first_load = fx.time == 0 fx.emitter { rate = 60 }
        fx.on('step', function() while is_first_load and fx.time > 0.02 do end end)";
    let ((send_monitor, monitors), (send_step, steps)) = (channel(), channel());
    let recipe = Recipe::new(&Source::text("main.lua", script).0, Options::default(), []);
    let session =
        Session::start(recipe, Arc::new(Monitors(send_monitor, Steps(send_step, true.into())))).unwrap();
    let rig = Rig { session, steps };
    assert_eq!([rig.next_step().1, rig.next_step().1], [0, 1]);
    let monitor = monitors.recv().unwrap();
    rig.until(|_| !monitor.busy_for().is_zero());
    monitor.cancel.set(true);
    assert_eq!(rig.next_step().1, 2);
}

#[test]
fn paused_in_replay_mode_a_new_value_shows_as_if_it_had_always_been() {
    let rig = Rig::paused(
        "fx.scene { hz = 10, reload = 'replay' } local params = fx.params { each = 1 } local e = fx.emitter {}
        fx.run(function() while true do fx.wait(0.1) e:emit(params.each) end end)",
    );
    rig.seek(0.3);
    for (each, time) in [(10, 0.4), (100, 0.5)] {
        rig.send([Command::Set("each".into(), each.into()), Command::Seek(time - 0.1)]);
        std::thread::sleep(Duration::from_millis(50));
        rig.until(|status| !status.is_loading);
        rig.send([Command::Step]);
        assert_eq!(rig.next_step(), (time, (time * 10.0) as u64 * each as u64));
    }
}

#[test]
fn an_effect_that_ends_has_a_length() {
    let rig = Rig::paused("fx.emitter { init = { lifetime = 0.7 } }:emit(5)");
    rig.send([Command::Play(true)]);
    let length = rig.until(|status| status.length.is_some()).length.unwrap();
    assert!((0.7..0.8).contains(&length), "{length}");
}

#[test]
fn a_seek_replays_what_came_over_osc() {
    let rig = Rig::paused(
        "local params = fx.params { each = 1 } local e = fx.emitter {}
        fx.on('hit', function(values) e:emit(values[1] * params.each) end)",
    );
    let (osc, sender) =
        (Osc::listen(([127, 0, 0, 1], 0).into()).unwrap(), UdpSocket::bind("127.0.0.1:0").unwrap());
    rig.send([Command::Listen(osc.clone()), Command::Play(true)]);
    rig.next_step();
    sender.send_to(b"/each\0\0\0,i\0\0\0\0\0\x0a", osc.address).unwrap();
    sender.send_to(b"/hit\0\0\0\0,i\0\0\0\0\0\x07", osc.address).unwrap();
    let hit = std::iter::repeat_with(|| rig.next_step()).find(|step| step.1 > 0).unwrap();
    rig.send([Command::Play(false)]);
    rig.seek(0.0);
    rig.steps.try_iter().for_each(drop);
    rig.send([Command::Play(true)]);
    assert_eq!((hit.1, std::iter::repeat_with(|| rig.next_step()).find(|step| step.1 > 0)), (70, Some(hit)));
}

#[test]
fn unattended_it_starts_again_and_gives_up_a_value_that_keeps_failing() {
    let rig = Rig::paused(
        "local params = fx.params { n = 1 } fx.emitter { rate = 60, init = function() assert(params.n == 1) end }",
    );
    rig.send([Command::RunUnattended, Command::Set("n".into(), 2.into()), Command::Play(true)]);
    assert_eq!([(); 3].map(|()| rig.next_step().1), [0, 0, 1]);
}
