//! It is placed, turned and scaled as a whole. A later move takes its emitters, and leaves particles in world space.

use ennead::glam::{Vec3, vec3};

use super::{assert_near, load, of_instance, places, steps};

#[test]
fn it_is_placed_turned_and_scaled_as_a_whole_and_so_are_its_own() {
    let main = "
        local dot = fx.effect(function()
          fx.emitter { position = vec3(1, 0, 0), bursts = { { count = 1 } }, init = { lifetime = 9, velocity = vec3(0, 0, 1) } }
          fx.object { name = 'post', position = vec3(0, 0, 1) }
        end)
        local pair = fx.effect(function() dot:play { position = vec3(2, 0, 0), scale = 0.5, speed = 3 } end)
        pair:play { position = vec3(10, 0, 0), rotation = quat.axis_angle(vec3(0, 0, 1), math.pi / 2), scale = 4, speed = 0.5 }";
    let mut effect = load(main, &[]);
    steps(&mut effect, 60);
    // In a second it has lived 1.5, and +x is now +y.
    assert_near(
        places(of_instance(&effect, 2).next().unwrap())[0],
        vec3(10.0, 4.0 * (2.0 + 0.5), 4.0 * 0.5 * 1.5),
    );
    let post = effect.object("post").unwrap();
    assert_near(post.position, vec3(10.0, 8.0, 2.0));
    assert_near(post.scale, Vec3::splat(2.0));
}

#[test]
fn a_move_takes_its_emitters_and_leaves_world_space_behind() {
    let main = "
        local part = fx.effect(function()
          local left = fx.emitter { rate = 60, init = { lifetime = 9 } }
          fx.emitter { space = 'local', bursts = { { count = 1 } }, init = { lifetime = 9, position = vec3(0, 1, 0) } }
          fx.on('step', function()
            assert(left.position == vec3(0, 0, 0) or left.position == vec3(0, 0, 1))
            left.position = vec3(0, 0, 1)
          end)
        end)
        local instance = part:play { position = vec3(5, 0, 0), scale = 2 }
        fx.on('step', function() instance.position = vec3(5 + fx.time * 60 - 1, 0, 0) end)";
    let mut effect = load(main, &[]);
    steps(&mut effect, 10);
    let [left, carried] = [0, 1].map(|at| places(effect.emitters().nth(at).unwrap()));
    assert_eq!(left.len(), 10);
    // Each is born at the end of its step.
    left.iter().zip(0..).for_each(|(&place, step)| assert_near(place, vec3(5.0 + step as f32, 0.0, 2.0)));
    assert_near(carried[0], vec3(14.0, 2.0, 0.0));
}

#[test]
fn a_hook_sees_its_emitter_where_the_particles_do() {
    let main = "
        local part = fx.effect(function()
          local e
          e = fx.emitter { bursts = { { count = 1 } }, init = { lifetime = 9 }, process = function(p) p.position = e.position end }
        end)
        local instance = part:play { rotation = quat.euler(0.3, 1, 2) }
        fx.run(function() fx.wait(0.05) instance.position = vec3(1, 2, 3) end)";
    let mut effect = load(main, &[]);
    steps(&mut effect, 6);
    assert_near(places(effect.emitters().next().unwrap())[0], vec3(1.0, 2.0, 3.0));
}

#[test]
fn another_scale_is_for_all_of_it_about_its_present_place() {
    let main = "
        local part = fx.effect(function() fx.emitter { bursts = { { count = 1 } }, init = { lifetime = 9 } } end)
        local instance = part:play { position = vec3(1, 0, 0) }
        fx.run(function() fx.wait(0.05) instance.position = vec3(3, 0, 0) fx.wait(0.05) instance.scale = 2 end)";
    let mut effect = load(main, &[]);
    steps(&mut effect, 10);
    let emitter = effect.emitters().next().unwrap();
    assert_near(places(emitter)[0], vec3(3.0 - 2.0 * 2.0, 0.0, 0.0));
    assert_near(emitter.pose().position, vec3(3.0, 0.0, 0.0));
}

#[test]
fn a_move_before_its_first_step_is_where_it_starts() {
    let main = "
        local part = fx.effect(function() fx.emitter { rate = 600, init = { lifetime = 9 } } end)
        part:play().position = vec3(0, 7, 0)";
    let mut effect = load(main, &[]);
    steps(&mut effect, 1);
    assert_eq!(places(effect.emitters().next().unwrap()), [vec3(0.0, 7.0, 0.0); 10]);
}

#[test]
fn a_click_reaches_it_in_its_own_space() {
    let main = "
        local part = fx.effect(function()
          local e = fx.emitter { init = { lifetime = 9 } }
          fx.on('click', function(point) e:emit(1, { position = point }) end)
        end)
        part:play { position = vec3(4, 0, 0), scale = 3 }
        fx.on('click', function() part:play() end)";
    let mut effect = load(main, &[]);
    effect.set_mouse(Default::default(), Some(vec3(1.0, 2.0, 0.0))).unwrap();
    effect.set_button("mouse_left", true).unwrap();
    steps(&mut effect, 1);
    let [older, newer] = [1, 2].map(|number| places(of_instance(&effect, number).next().unwrap()));
    assert_near(older[0], vec3(1.0, 2.0, 0.0));
    assert!(newer.is_empty(), "it does not hear the click that played it");
}
