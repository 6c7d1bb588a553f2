//! Models load as modelling programs save them, and no damage to one causes a panic.

use glam::vec3;
use serde_json::{Value, json};

use super::*;
use crate::error::FaultKind;

/// Loads the first of `contents`, written to a fresh folder.
fn load_all(contents: &[(&str, &[u8])], center: bool) -> (Result<Mesh>, Files) {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in contents {
        std::fs::write(folder.path().join(name), bytes).unwrap();
    }
    let files = Files::on_disk(folder.path().join("main.lua"));
    let (options, deadline) =
        (ModelOptions { center, materials: false }, Deadline::new(60.0, &Default::default()));
    (Mesh::load(&files, &files.resolve(contents[0].0), options, &Budget::new(64), &deadline), files)
}

fn load(name: &str, bytes: impl AsRef<[u8]>) -> Result<Mesh> {
    load_all(&[(name, bytes.as_ref())], false).0
}

const TWO_OBJECTS: &[u8] = b"\xef\xbb\xbf# caf\xe9\r\nmtllib gone.mtl\r\no Plane\r\n\
    v 0 0 0\r\nv 2 0 0\r\nv 2 2 0 1 0 0 1\r\nv 0 2 0\r\nvt 0\r\nvn 0 0 2\r\nusemtl\r\ns off\r\n\
    f 1/1/1 2/1/1 3/1/1 \\\r\n4/1/1\r\nl 1 2\r\n\
    o Tri\r\nv 0 0 4\r\nv 0 1 4\r\nv 0 0 5\r\nf -3 -2 -1 # last\r\n";

#[test]
fn an_obj_with_quads_several_objects_some_normals_and_no_materials_loads() {
    let mesh = load("Shape.OBJ", TWO_OBJECTS).unwrap();
    assert_eq!((mesh.vertices().len(), mesh.triangles().len(), mesh.area()), (7, 3, 4.5));
    assert_eq!((mesh.normals()[0], mesh.normals()[6]), (Vec3::Z, Vec3::X));
}

#[test]
fn center_moves_the_middle_of_the_bounds_to_the_origin() {
    let mesh = load_all(&[("a.obj", TWO_OBJECTS)], true).0.unwrap();
    assert_eq!(mesh.vertices()[0], vec3(-1.0, -1.0, -2.5));
}

#[test]
fn a_concave_face_keeps_its_outline() {
    let ell =
        "v 2 1 0\nv 1 1 0\nv 1 2 0\nv 0 2 0\nv 0 0 0\nv 2 0 0\nvn 0 0 1\nf 1//1 2//1 3//1 4//1 5//1 6//1";
    let mesh = load("ell.obj", ell).unwrap();
    assert_eq!(mesh.area(), 3.0);
    assert!(mesh.normals_follow_winding());
}

#[test]
fn a_bad_number_or_corner_is_named_with_its_line() {
    for (last, cause) in [("v 0,5 0 0", "'v 0,5 0 0'"), ("v 1 0", "'v 1 0'"), ("f 1 2 9", "'9'")] {
        let fault =
            load("bad.obj", format!("v 0 0 0\r\nv 1 \\\r\n0 0\r\n\r\nv 0 1 0\r\n{last}")).unwrap_err();
        assert!(fault.message().contains("line 6") && fault.message().contains(cause), "{fault}");
    }
}

#[test]
fn an_unreadable_normal_is_worked_out_from_the_faces() {
    let mesh = load("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nvn -1.#IND00 -1.#IND00 -1.#IND00\nf 1//1 2//1 3//1");
    assert_eq!(mesh.unwrap().normals(), [Vec3::Z; 3]);
}

#[test]
fn a_bad_obj_is_a_fault_that_names_it() {
    let faces = ["", "f 1 2 4", "f 0 1 2", "f 1 2 x", "f 1//-9 2//1 3//1", "f 1//9223372036854775807 2 3"];
    let texts = faces.map(|face| format!("v 0 0 0\nv 1 0 0\nv 0 1 0\nvn 0 0 1\n{face}"));
    for text in texts.iter().map(String::as_str).chain(["v 0 0", "v nan 0 0\nf 1 1 1"]) {
        let fault = load("bad.obj", text).unwrap_err();
        assert!(fault.kind() == FaultKind::File && fault.message().contains("bad.obj"), "{text}: {fault}");
    }
    assert!(load("a.fbx", "").unwrap_err().message().contains("only .obj, .gltf and .glb"));
}

/// A right triangle with unit legs that faces +z: three positions, three normals, three indices.
fn triangle_buffer() -> Vec<u8> {
    let vectors = [Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z, Vec3::Z, Vec3::Z];
    [bytemuck::cast_slice(&vectors), &[0u8, 1, 2, 0][..]].concat()
}

/// The triangle twice: stretched under a moved parent, and mirrored.
fn scene() -> Value {
    json!({
        "asset": { "version": "2.0" },
        "extensionsRequired": ["KHR_texture_transform"],
        "scene": 0,
        "scenes": [{ "nodes": [0, 2] }],
        "nodes": [
            { "translation": [0, 0, 5], "children": [1] },
            { "mesh": 0, "scale": [4, 1, 1] },
            { "mesh": 0, "scale": [1, 1, -1] },
        ],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0, "NORMAL": 1 }, "indices": 2, "mode": 4 }] }],
        "accessors": [
            { "bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0] },
            { "bufferView": 0, "byteOffset": 36, "componentType": 5126, "count": 3, "type": "VEC3",
              "sparse": { "count": 1, "indices": { "bufferView": 1, "componentType": 5121 },
                          "values": { "bufferView": 0, "byteOffset": 36 } } },
            { "bufferView": 1, "componentType": 5121, "count": 3, "type": "SCALAR" },
        ],
        "bufferViews": [
            { "buffer": 0, "byteLength": 72, "byteStride": 12 },
            { "buffer": 0, "byteOffset": 72, "byteLength": 3 },
        ],
        "buffers": [{ "byteLength": 76 }],
    })
}

fn glb(json: &Value) -> Vec<u8> {
    let header = ::gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
    let (json, bin) = (json.to_string().into_bytes().into(), Some(triangle_buffer().into()));
    ::gltf::Glb { header, json, bin }.to_vec().unwrap()
}

#[test]
fn node_transforms_move_vertices_and_a_mirror_keeps_faces_outward() {
    let mesh = load("Scene.GLB", glb(&scene())).unwrap();
    assert_eq!((mesh.triangles().len(), mesh.area()), (2, 2.5));
    assert!(mesh.vertices().contains(&vec3(4.0, 0.0, 5.0)));
    assert!(mesh.normals().contains(&Vec3::NEG_Z) && mesh.normals_follow_winding());
}

#[test]
fn an_outside_buffer_is_watched_whether_or_not_it_exists() {
    let mut json = scene();
    json["buffers"][0]["uri"] = "my%20data.bin".into();
    let text = json.to_string();
    let (mesh, files) = load_all(&[("a.gltf", text.as_bytes()), ("my data.bin", &triangle_buffer())], false);
    assert_eq!(mesh.unwrap().area(), 2.5);
    assert!(files.paths().contains(&files.resolve("my data.bin")));
    let (mesh, files) = load_all(&[("a.gltf", text.as_bytes())], false);
    assert!(mesh.unwrap_err().message().contains("my data.bin"));
    assert!(files.paths().contains(&files.resolve("my data.bin")));
}

#[test]
fn an_embedded_buffer_with_no_indices_or_normals_loads() {
    let mut json = scene();
    json["meshes"][0]["primitives"][0] = json!({ "attributes": { "POSITION": 0 } });
    // The positions in base 64, then zeros.
    let data = format!("AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA{}", "A".repeat(56));
    json["buffers"][0]["uri"] = format!("data:application/octet-stream;base64,{data}").into();
    let mesh = load("a.gltf", json.to_string()).unwrap();
    assert!(mesh.area() == 2.5 && mesh.normals_follow_winding());
}

#[test]
fn huge_claims_cycles_and_compression_are_refused() {
    let fault = |pointer: &str, value: Value| {
        let mut json = scene();
        *json.pointer_mut(pointer).unwrap() = value;
        load("a.glb", glb(&json)).unwrap_err().to_string()
    };
    assert!(fault("/accessors/0/count", json!(1_000_000_000)).contains("--max-data"));
    assert!(fault("/accessors/0/count", json!(1000)).contains("accessor 0 does not fit"));
    assert!(fault("/nodes/0/children", json!([0])).contains("node 0 appears twice"));
    assert!(
        fault("/extensionsRequired/0", json!("KHR_draco_mesh_compression")).contains("without compression")
    );
}

#[test]
fn any_number_or_byte_may_be_wrong_without_a_panic() {
    fn numbers(value: &Value, at: String) -> Vec<String> {
        match value {
            Value::Number(_) => vec![at],
            Value::Array(list) => {
                list.iter().zip(0..).flat_map(|(v, i)| numbers(v, format!("{at}/{i}"))).collect()
            }
            Value::Object(map) => map.iter().flat_map(|(key, v)| numbers(v, format!("{at}/{key}"))).collect(),
            _ => Vec::new(),
        }
    }
    let mut variants = Vec::new();
    for pointer in numbers(&scene(), String::new()) {
        for number in [0, 1, 2, 4, 5, 6, 99, 5120, 5125, u64::from(u32::MAX), u64::MAX] {
            let mut json = scene();
            *json.pointer_mut(&pointer).unwrap() = number.into();
            variants.push(("a.glb", glb(&json)));
        }
    }
    for (name, whole) in [("a.glb", glb(&scene())), ("a.obj", TWO_OBJECTS.to_vec())] {
        for at in 0..whole.len() {
            variants.push((name, whole[..at].to_vec()));
            variants.extend([0, b'9'].map(|byte| (name, [&whole[..at], &[byte], &whole[at + 1..]].concat())));
        }
    }
    for (name, bytes) in variants {
        match load(name, bytes) {
            Ok(mesh) => assert!(mesh.sample([0.5; 3]).1.is_normalized()),
            Err(fault) => assert!(fault.message().contains(name), "{fault}"),
        }
    }
}
