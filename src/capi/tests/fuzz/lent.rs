//! Reads every byte that the library lends, and holds it to what the header says of it.

use std::collections::HashMap;
use std::ffi::c_char;

use bytemuck::{Pod, cast_slice};

use crate::capi::batches::*;
use crate::capi::errors::*;
use crate::capi::events::*;
use crate::capi::lists::ennead_draw_list;
use crate::capi::tests::host::{slice, string};
use crate::capi::values::*;

/// All that some pointers lead to, end to end.
pub type Bytes = Vec<u8>;

/// What each id of an image, a mesh, a shader or a shader's data has stood for.
pub type Uploads = HashMap<(&'static str, u64), Bytes>;

fn bytes<'a, T: Pod>(start: *const T, count: usize) -> &'a [u8] {
    cast_slice(slice(start, count))
}

fn text(start: *const c_char) -> String {
    assert!(!start.is_null());
    string(start)
}

pub fn read_error(error: &ennead_error) -> Bytes {
    let [whole, message, file, source_line] =
        [error.text, error.message, error.file, error.source_line].map(text);
    assert!((ENNEAD_ERROR_LIMIT..ENNEAD_OK).contains(&error.status), "{whole}");
    assert!(!message.is_empty() && whole.contains(&message) && whole.starts_with(&file), "{whole}");
    assert!(!whole.contains("[ennead]") && !whole.contains("panic"), "{whole}");
    (whole + &source_line).into()
}

pub fn read_values(values: &[ennead_value]) -> Bytes {
    let read = |value: &ennead_value| {
        assert!((ENNEAD_VALUE_NUMBER..=ENNEAD_VALUE_TEXT).contains(&value.r#type));
        format!("{:?}", (text(value.name), value.r#type, value.vector, value.number, text(value.text)))
    };
    values.iter().map(read).collect::<String>().into()
}

pub fn read_event(event: &ennead_event) -> Bytes {
    assert!((ENNEAD_EVENT_SENT..=ENNEAD_EVENT_WARNING).contains(&event.r#type));
    assert_eq!(event.error.is_null(), event.r#type != ENNEAD_EVENT_FAILED);
    assert_eq!(event.instance == 0, event.r#type >= ENNEAD_EVENT_PRINT);
    let error = unsafe { event.error.as_ref() }.map(read_error).unwrap_or_default();
    [text(event.text).into(), read_values(slice(event.values, event.value_count)), error].concat()
}

pub fn read_list(list: &ennead_draw_list, uploads: &mut Uploads) -> Bytes {
    let mut upload = |sort, id, contents: &[u8]| {
        let first = uploads.entry((sort, id)).or_insert_with(|| contents.to_vec());
        assert!(first[..] == *contents, "{sort} {id} has changed");
    };
    let mut all = [
        bytes(list.vertices, list.vertex_count),
        bytes(list.indices, list.index_count),
        bytes(list.sprites, list.sprite_count),
        bytes(list.mesh_instances, list.mesh_instance_count),
        bytes(list.pixel_vertices, list.pixel_vertex_count),
    ]
    .concat();
    assert_eq!(4 * list.index_count, 6 * list.vertex_count);
    for (at, index) in slice(list.indices, list.index_count).iter().enumerate() {
        assert_eq!(*index as usize, at / 6 * 4 + [0, 1, 2, 2, 1, 3][at % 6]);
    }
    for image in slice(list.images, list.image_count) {
        upload("image", image.id, slice(image.pixels, 4 * image.width as usize * image.height as usize));
    }
    for mesh in slice(list.meshes, list.mesh_count) {
        assert!(slice(mesh.indices, mesh.index_count).iter().all(|at| (*at as usize) < mesh.vertex_count));
        upload("vertices", mesh.id, bytes(mesh.vertices, mesh.vertex_count));
        upload("indices", mesh.id, bytes(mesh.indices, mesh.index_count));
    }
    for pixel in slice(list.pixels, list.pixel_count) {
        upload("shader", pixel.id, text(pixel.wgsl).as_bytes());
        upload("data", pixel.data_id, bytes(pixel.data, pixel.data_count));
        all.extend(bytes(pixel.words, pixel.word_count));
    }
    for batch in slice(list.batches, list.batch_count) {
        check_batch(batch, list);
        all.extend(cast_slice::<_, u8>(&[batch.first, batch.count, batch.mesh_first, batch.mesh_count]));
    }
    all
}

fn check_batch(batch: &ennead_batch, list: &ennead_draw_list) {
    fn is_among<T>(item: *const T, start: *const T, count: usize) -> bool {
        slice(start, count).iter().any(|other| std::ptr::eq(item, other))
    }
    let (end, has_pixel) = (batch.first + batch.count, !batch.pixel.is_null());
    assert!(batch.count > 0 && is_among(batch.image, list.images, list.image_count));
    assert!(!has_pixel || is_among(batch.pixel, list.pixels, list.pixel_count));
    assert_eq!(is_among(batch.mesh, list.meshes, list.mesh_count), batch.geometry >= ENNEAD_GEOMETRY_MESHES);
    match batch.geometry {
        ENNEAD_GEOMETRY_TRIANGLES => {
            assert!(end <= list.index_count && batch.first.is_multiple_of(6) && end.is_multiple_of(6));
            assert!(!has_pixel || end / 6 * 4 <= list.pixel_vertex_count);
        }
        ENNEAD_GEOMETRY_SPRITES => assert!(end <= list.sprite_count && !has_pixel),
        ENNEAD_GEOMETRY_MESHES | ENNEAD_GEOMETRY_WIREFRAMES => {
            let corners = if batch.geometry == ENNEAD_GEOMETRY_MESHES { 3 } else { 2 };
            assert!(end <= list.mesh_instance_count && batch.mesh_count.is_multiple_of(corners));
            assert!(batch.mesh_first + batch.mesh_count <= unsafe { &*batch.mesh }.index_count);
        }
        other => panic!("there is no geometry {other}"),
    }
}
