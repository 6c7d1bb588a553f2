//! What the command line says of instances.

use ennead::glam::DVec3;

use super::common::{Folder, number, run, sim, vector};

const SCRIPT: &str = "
    fx.emitter { name = 'own', bursts = { { count = 1 } } }
    local part = fx.effect(function()
      fx.emitter { name = 'dot', bursts = { { count = 1 } }, init = { velocity = vec3(1, 0, 0) }, process = function(p) p.size = 3 end }
      fx.object { name = 'post' }
    end)
    part:play()
    part:play { position = vec3(0, 0, 5), rotation = quat.axis_angle(vec3(0, 0, 1), math.pi / 2), scale = 2 }";

#[test]
fn sim_numbers_instances_and_gives_their_particles_in_the_world() {
    let state = sim(SCRIPT, 0.5, &[]);
    let emitters = state["emitters"].as_array().unwrap();
    let numbers = Vec::from_iter(emitters.iter().map(|emitter| emitter.get("instance").map(number)));
    assert_eq!(numbers, [None, Some(1.0), Some(2.0)]);
    let particle = &emitters[2]["particles"][0];
    assert!(vector(&particle["position"]).abs_diff_eq(DVec3::new(0.0, 1.0, 5.0), 1e-5));
    assert!(vector(&particle["velocity"]).abs_diff_eq(DVec3::new(0.0, 2.0, 0.0), 1e-5));
    assert_eq!(number(&particle["size"]), 6.0);
    assert_eq!(
        (number(&state["objects"][1]["instance"]), vector(&state["objects"][1]["position"]).z),
        (2.0, 5.0)
    );
}

#[test]
fn csv_and_ply_say_whose_each_particle_is() {
    let folder = Folder::with_script(SCRIPT);
    for name in ["a.csv", "a.ply"] {
        folder.run(&["sim", "main.lua", "--time", "0.5", "--out", name]).success();
    }
    let csv = folder.read("a.csv");
    assert_eq!(
        Vec::from_iter(csv.lines().map(|line| line.split(',').nth(6).unwrap())),
        ["instance", "", "1", "2"]
    );
    let ply = std::fs::read(folder.path("a.ply")).unwrap();
    assert!(String::from_utf8_lossy(&ply).contains("comment emitter 2 dot\ncomment instance 2 2\n"));
}

#[test]
fn check_reports_each_hook_once_even_if_its_instances_have_finished() {
    let report = run("check", SCRIPT, &["--json", "--time", "2"]).json();
    let [hook] = &report[0]["hooks"].as_array().unwrap()[..] else { panic!("{report}") };
    assert_eq!((hook["mode"].as_str(), number(&hook["line"])), (Some("compiled"), 4.0));
}

#[test]
fn check_fails_for_an_instance_and_sim_goes_on() {
    let script = "fx.effect(function() fx.run(function()\nerror('cracked') end) end):play()";
    assert!(run("check", script, &[]).failure(1).contains("main.lua:2: cracked"));
    assert!(
        run("sim", script, &["--time", "1"])
            .success()
            .stderr
            .contains("instance 1 has stopped: main.lua:2: cracked")
    );
}

#[test]
fn a_hook_that_sends_for_a_few_is_compiled_and_a_pixel_cannot_send() {
    let mode = |condition: &str| {
        let script = format!(
            "fx.emitter {{ rate = 600, process = function(p) if {condition} then fx.send('hit', {{ at = p.position }}) end end }}"
        );
        run("check", &script, &["--json"]).json()[0]["hooks"][0]["mode"].clone()
    };
    assert_eq!([mode("p.id == 50"), mode("true")], ["compiled", "interpreted"]);
    let pixel = "fx.emitter { pixel = function() fx.send('seen') end }";
    assert!(run("check", pixel, &[]).failure(1).contains("a pixel changes nothing"));
}
