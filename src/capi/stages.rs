//! Creating, stepping, polling, drawing and destroying a stage.

use std::ffi::c_char;
use std::sync::Arc;

use super::arguments::{Output, input};
use super::errors::{ENNEAD_NO_EVENT, ENNEAD_OK, ennead_status, report};
use super::events::ennead_event;
use super::ids::ennead_stage;
use super::lists::ennead_draw_list;
use super::messages::Messages;
use super::options::ennead_options;
use super::registry::{self, Hosted, with_stage};
use super::view::ennead_view;
use crate::live::Stage;

#[unsafe(no_mangle)]
pub extern "C" fn ennead_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ennead_create_stage(
    options: *const ennead_options,
    stage: *mut ennead_stage,
) -> ennead_status {
    report(|| {
        // SAFETY: the host's pointers are as the header describes.
        let (id, mut options) = unsafe { (Output::new(stage, "stage")?, input(options, "options")?.read()?) };
        let messages = Messages::default();
        let queue = messages.clone();
        options.on_message = Arc::new(move |message| queue.push(message));
        let stage = Stage::new(options)?;
        id.set(registry::add(Hosted {
            stage,
            files: Default::default(),
            messages,
            lent: Default::default(),
        }));
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn ennead_destroy_stage(stage: ennead_stage) -> ennead_status {
    report(|| registry::remove(stage).map(drop))
}

#[unsafe(no_mangle)]
pub extern "C" fn ennead_advance(stage: ennead_stage, seconds: f64) -> ennead_status {
    report(|| with_stage(stage, |hosted| Ok(hosted.stage.advance(seconds).map(drop)?)))
}

#[unsafe(no_mangle)]
pub extern "C" fn ennead_step(stage: ennead_stage) -> ennead_status {
    report(|| with_stage(stage, |hosted| Ok(hosted.stage.step()?)))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ennead_count_particles(stage: ennead_stage, count: *mut u64) -> ennead_status {
    report(|| {
        // SAFETY: the host's pointer is as the header describes.
        let count = unsafe { Output::new(count, "count") }?;
        count.set(with_stage(stage, |hosted| {
            Ok(hosted.stage.emitters().map(|emitter| emitter.counts().alive).sum())
        })?);
        Ok(())
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ennead_poll_event(stage: ennead_stage, event: *mut ennead_event) -> ennead_status {
    let mut is_found = false;
    let status = report(|| {
        // SAFETY: the host's pointer is as the header describes.
        let event = unsafe { Output::new(event, "event") }?;
        let next = with_stage(stage, |Hosted { stage, messages, lent, .. }| {
            let message = messages.pop().map(|message| lent.event.lend_message(message));
            Ok(message.or_else(|| stage.poll_event().map(|event| lent.event.lend_event(event))))
        })?;
        is_found = next.map(|next| event.set(next)).is_some();
        Ok(())
    });
    if status == ENNEAD_OK && !is_found { ENNEAD_NO_EVENT } else { status }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn ennead_draw(
    stage: ennead_stage,
    view: *const ennead_view,
    list: *mut ennead_draw_list,
) -> ennead_status {
    report(|| {
        // SAFETY: the host's pointers are as the header describes.
        let (list, view) = unsafe { (Output::new(list, "list")?, input(view, "view")?) };
        let (has_sprite_instances, view) = (view.sprite_instances, view.read()?);
        list.set(with_stage(stage, |hosted| {
            Ok(hosted.lent.list.draw(&hosted.stage, &view, has_sprite_instances))
        })?);
        Ok(())
    })
}
