//! A host's mistake, a script's and our own each end as a status with a message.

use std::ptr::{null, null_mut};

use super::host::*;
use crate::capi::effects::*;
use crate::capi::errors::*;
use crate::capi::events::*;
use crate::capi::instances::*;
use crate::capi::options::*;
use crate::capi::registry::with_stage;
use crate::capi::stages::*;
use crate::capi::values::*;
use crate::capi::view::*;

#[track_caller]
fn refused(status: ennead_status, words: &str) {
    let (error, text) = (last_error(), string(last_error().text));
    assert_eq!([status, error.status], [ENNEAD_ERROR_ARGUMENT; 2], "{text}");
    assert!(text.contains(words), "'{words}' is not in: {text}");
}

/// A place for an output that the test does not read.
fn place<T>(words: &mut [u64; 32]) -> *mut T {
    assert!(size_of::<T>() <= size_of_val(words));
    words.as_mut_ptr().cast()
}

fn instance_calls(stage: u64, instance: u64, check: impl Fn(ennead_status)) {
    check(ennead_set_position(stage, instance, 0.0, 0.0, 0.0));
    check(ennead_set_rotation(stage, instance, 0.0, 0.0, 0.0, 1.0));
    check(ennead_set_scale(stage, instance, 1.0));
    check(ennead_set_speed(stage, instance, 1.0));
    check(unsafe { ennead_set_parameter(stage, instance, &number(c"size", 1.0)) });
    check(unsafe { ennead_send(stage, instance, c"hit".as_ptr(), null(), 0) });
    check(unsafe { ennead_count_particles_of(stage, instance, &mut 0) });
    check(ennead_stop(stage, instance));
    check(ennead_kill(stage, instance));
}

fn effect_calls(stage: u64, effect: u64, check: impl Fn(ennead_status)) {
    unsafe {
        check(ennead_play(stage, effect, &ennead_default_play(), &mut 0));
        check(ennead_get_parameters(stage, effect, &mut null(), &mut 0));
        check(ennead_reload(stage, effect, &mut false));
        check(ennead_reload_from(stage, effect, ENNEAD_FROM_BUILTINS, c"snow".as_ptr()));
    }
    check(ennead_unload(stage, effect));
}

#[test]
fn stale_and_foreign_ids_reach_nothing() {
    let (host, other) = (Host::new(), Host::new());
    let (unloaded, foreign_effect) = (host.load("old.lua", STEADY), other.load("main.lua", STEADY));
    let (killed, foreign_instance) = (host.play(unloaded), other.play(foreign_effect));
    ok(ennead_kill(host.0, killed));
    ok(ennead_unload(host.0, unloaded));
    // These may take the places of the old ones.
    let effect = host.load("main.lua", STEADY);
    let instance = host.play(effect);

    for id in [killed, foreign_instance, effect, 0, u64::MAX] {
        instance_calls(host.0, id, |status| refused(status, "instance"));
        assert!(host.is_finished(id));
    }
    for id in [unloaded, foreign_effect, instance, 0, u64::MAX] {
        effect_calls(host.0, id, |status| refused(status, "effect"));
    }
    host.steps(3);
    assert_eq!(host.particles_of(instance), 3);
}

#[test]
fn a_destroyed_stage_takes_no_call() {
    let destroyed = Host::new().0;
    let host = Host::new();
    let effect = host.load("main.lua", STEADY);
    let instance = host.play(effect);
    let (check, name, words) = (|status| refused(status, "there is no stage"), c"a".as_ptr(), &mut [0; 32]);
    for stage in [destroyed, 0, effect, instance] {
        instance_calls(stage, instance, check);
        effect_calls(stage, effect, check);
        check(ennead_step(stage));
        check(ennead_advance(stage, 1.0));
        check(ennead_destroy_stage(stage));
        unsafe {
            check(ennead_set_file(stage, name, null(), 0));
            check(ennead_remove_file(stage, name));
            check(ennead_load(stage, ENNEAD_FROM_MEMORY, name, &mut 0));
            check(ennead_reload_if_saved(stage, &mut false));
            check(ennead_count_particles(stage, &mut 0));
            check(ennead_is_finished(stage, instance, &mut false));
            check(ennead_get_instances(stage, &mut null(), &mut 0));
            check(ennead_poll_event(stage, place(words)));
            check(ennead_draw(stage, &ennead_default_view(), place(words)));
        }
    }
}

#[test]
fn each_null_pointer_is_named() {
    let host = Host::new();
    let effect = host.load("main.lua", STEADY);
    let (stage, instance, name, words) = (host.0, host.play(effect), c"main.lua".as_ptr(), &mut [0; 32]);
    let (options, def) = (ennead_default_options, ennead_default_play);
    let check = |name: &str, status| refused(status, &format!("`{name}` is a null pointer"));
    unsafe {
        check("options", ennead_create_stage(null(), &mut 0));
        check("stage", ennead_create_stage(&options(), null_mut()));
        check("options->allow", ennead_create_stage(&ennead_options { allow_count: 1, ..options() }, &mut 0));
        let null_folder = ennead_options { allow: &null(), allow_count: 1, ..options() };
        check("options->allow[]", ennead_create_stage(&null_folder, &mut 0));
        check("count", ennead_count_particles(stage, null_mut()));
        check("name", ennead_set_file(stage, null(), null(), 0));
        check("bytes", ennead_set_file(stage, name, null(), 1));
        check("name", ennead_remove_file(stage, null()));
        check("name", ennead_load(stage, ENNEAD_FROM_MEMORY, null(), &mut 0));
        check("effect", ennead_load(stage, ENNEAD_FROM_MEMORY, name, null_mut()));
        check("values", ennead_get_parameters(stage, effect, null_mut(), &mut 0));
        check("count", ennead_get_parameters(stage, effect, &mut null(), null_mut()));
        check("reloaded", ennead_reload(stage, effect, null_mut()));
        check("name", ennead_reload_from(stage, effect, ENNEAD_FROM_DISK, null()));
        check("reloaded", ennead_reload_if_saved(stage, null_mut()));
        check("def", ennead_play(stage, effect, null(), &mut 0));
        check("instance", ennead_play(stage, effect, &def(), null_mut()));
        check(
            "def->parameters",
            ennead_play(stage, effect, &ennead_play_def { parameter_count: 1, ..def() }, &mut 0),
        );
        check("value", ennead_set_parameter(stage, instance, null()));
        let nameless = ennead_value { name: null(), ..number(c"a", 1.0) };
        check("ennead_value.name", ennead_set_parameter(stage, instance, &nameless));
        check("ennead_value.text", ennead_set_parameter(stage, instance, &value(c"a", ENNEAD_VALUE_TEXT)));
        check("name", ennead_send(stage, instance, null(), null(), 0));
        check("values", ennead_send(stage, instance, name, null(), 1));
        check("finished", ennead_is_finished(stage, instance, null_mut()));
        check("count", ennead_count_particles_of(stage, instance, null_mut()));
        check("instances", ennead_get_instances(stage, null_mut(), &mut 0));
        check("event", ennead_poll_event(stage, null_mut()));
        check("view", ennead_draw(stage, null(), place(words)));
        check("list", ennead_draw(stage, &ennead_default_view(), null_mut()));
    }
    host.steps(1);
    assert_eq!(host.particles(), 1, "no refused call played anything");
}

#[test]
fn bad_strings_constants_and_structs_are_refused() {
    let host = Host::new();
    let effect = host.load("main.lua", STEADY);
    let (stage, instance, name, mut id) = (host.0, host.play(effect), c"a".as_ptr(), 1);
    unsafe {
        refused(ennead_load(stage, ENNEAD_FROM_DISK, c"ab\xff".as_ptr(), &mut id), "not UTF-8, from byte 2");
        assert_eq!(id, 0, "a failure leaves zero");
        let text = ennead_value { text: c"\xc3".as_ptr(), ..value(c"a", ENNEAD_VALUE_TEXT) };
        refused(ennead_send(stage, instance, name, &text, 1), "`ennead_value.text` is not UTF-8");
        refused(ennead_send(stage, instance, name, &value(c"a", 99), 1), "unknown type 99");
        refused(ennead_send(stage, instance, name, &text, usize::MAX), "cannot have");
        refused(ennead_load(stage, 3, name, &mut id), "ENNEAD_FROM_");
        refused(ennead_remove_file(stage, name), "no file 'a'");
        refused(ennead_set_parameter(stage, instance, &number(c"nope", 1.0)), "nope");
        refused(ennead_count_particles(stage, place::<u64>(&mut [0; 32]).byte_add(1)), "not aligned");

        let reserved = [1; 8];
        refused(
            ennead_create_stage(&ennead_options { reserved, ..ennead_default_options() }, &mut id),
            "reserved",
        );
        refused(
            ennead_play(stage, effect, &ennead_play_def { reserved, ..ennead_default_play() }, &mut id),
            "reserved",
        );
        refused(ennead_create_stage(&std::mem::zeroed(), &mut id), "hz");
    }
}

#[test]
fn numbers_that_are_not_finite_are_refused() {
    let host = Host::new();
    let effect = host.load("main.lua", &format!("fx.params {{ size = 1 }} {STEADY}"));
    let (stage, instance, def) = (host.0, host.play(effect), ennead_default_play);
    for bad in [f32::NAN, f32::INFINITY] {
        let play = |def: ennead_play_def| unsafe { ennead_play(stage, effect, &def, &mut 0) };
        let create = |options: ennead_options| unsafe { ennead_create_stage(&options, &mut 0) };
        refused(ennead_advance(stage, bad.into()), "time");
        refused(ennead_set_position(stage, instance, 0.0, bad, 0.0), "position");
        refused(ennead_set_rotation(stage, instance, 0.0, bad, 0.0, 1.0), "rotation");
        refused(ennead_set_scale(stage, instance, bad), "scale");
        refused(ennead_set_speed(stage, instance, bad.into()), "speed");
        refused(unsafe { ennead_set_parameter(stage, instance, &number(c"size", bad.into())) }, "finite");
        refused(play(ennead_play_def { position: [bad; 3], ..def() }), "position");
        refused(play(ennead_play_def { rotation: [bad; 4], ..def() }), "rotation");
        refused(play(ennead_play_def { scale: bad, ..def() }), "scale");
        refused(play(ennead_play_def { speed: bad.into(), ..def() }), "speed");
        refused(create(ennead_options { hz: bad.into(), ..ennead_default_options() }), "hz");
    }
    // The time since 1970, in place of the time since the last frame.
    refused(ennead_advance(stage, 1.8e9), "2^32 steps");
    host.steps(2);
    assert_eq!((host.particles(), host.events()), (2, Vec::new()));
}

#[test]
fn a_view_that_is_no_camera_is_refused() {
    let host = Host::new();
    let draw = |view: ennead_view| unsafe { ennead_draw(host.0, &view, place(&mut [0; 32])) };
    let with_element = |at: usize, element| {
        let mut view = ennead_default_view();
        view.to_eye[at] = element;
        view
    };
    refused(draw(with_element(12, f32::NAN)), "finite");
    refused(draw(with_element(11, -10.0)), "column by column");
    refused(draw(with_element(0, 2.0)), "not scale");
    refused(draw(ennead_view { pixel_size: f32::NAN, ..ennead_default_view() }), "pixel_size");
    ok(draw(with_element(5, -1.0)));
}

#[test]
fn an_error_in_loading_has_its_file_and_line() {
    let host = Host::new();
    let name = host.set_file("fx/broken.lua", "\nfx.emitter { raet = 5 }");
    assert_eq!(
        unsafe { ennead_load(host.0, ENNEAD_FROM_MEMORY, name.as_ptr(), &mut 0) },
        ENNEAD_ERROR_SCRIPT
    );
    // Neither a success nor another thread's failure replaces it.
    let error = last_error();
    host.steps(1);
    std::thread::spawn(|| {
        assert_eq!((last_error().status, string(last_error().text)), (ENNEAD_OK, String::new()));
        refused(ennead_step(0), "no stage");
    })
    .join()
    .unwrap();

    assert_eq!((string(error.file), error.line), ("fx/broken.lua".into(), 2));
    assert_eq!(string(error.source_line), "fx.emitter { raet = 5 }");
    assert_eq!(string(error.text), format!("fx/broken.lua:2: {}", string(error.message)));
    assert_eq!(
        unsafe { ennead_load(host.0, ENNEAD_FROM_BUILTINS, name.as_ptr(), &mut 0) },
        ENNEAD_ERROR_FILE
    );

    let hasty = Host::with(&ennead_options { max_seconds: 0.05, ..ennead_default_options() });
    let name = hasty.set_file("endless.lua", "while true do end");
    assert_eq!(
        unsafe { ennead_load(hasty.0, ENNEAD_FROM_MEMORY, name.as_ptr(), &mut 0) },
        ENNEAD_ERROR_LIMIT
    );
}

#[test]
fn an_error_in_one_instance_is_an_event_and_the_others_go_on() {
    let host = Host::new();
    let effect =
        host.load("main.lua", &format!("{STEADY}\nfx.on('hit', function() error('on purpose') end)"));
    let (failing, other) = (host.play(effect), host.play(effect));
    ok(unsafe { ennead_send(host.0, failing, c"hit".as_ptr(), null(), 0) });
    host.steps(5);
    let event = host.poll().unwrap();
    let error = unsafe { &*event.error };
    assert_eq!((event.r#type, event.instance, event.text), (ENNEAD_EVENT_FAILED, failing, error.text));
    assert_eq!((error.status, string(error.text)), (ENNEAD_ERROR_SCRIPT, "main.lua:2: on purpose".into()));
    assert_eq!((host.particles_of(other), host.poll().is_none()), (5, true));
}

#[test]
fn a_panic_is_an_error_that_breaks_only_its_stage() {
    let (broken, other) = (Host::new(), Host::new());
    let status = report(|| with_stage(broken.0, |_| panic!("on {}", "purpose".to_owned())));
    assert_eq!(
        (status, string(last_error().text)),
        (ENNEAD_ERROR_INTERNAL, "a bug in Ennead: on purpose".into())
    );
    assert_eq!(ennead_step(broken.0), ENNEAD_ERROR_INTERNAL);
    assert!(string(last_error().text).contains("destroy it"));
    other.steps(1);
}
