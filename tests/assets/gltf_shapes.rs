//! A glTF has the shape that its specification gives it.

use std::f32::consts::{FRAC_1_SQRT_2, FRAC_PI_2};

use ennead::glam::{Mat4, Vec3};
use serde_json::{Value, json};

use crate::harness::*;
use crate::model_files::Gltf;

#[track_caller]
fn assert_shape(file: &Gltf, triangles: usize, low: [f32; 3], high: [f32; 3]) {
    let [low, high] = [low, high].map(|[x, y, z]| format!("vec3({x}, {y}, {z})"));
    let script = format!(
        "for _, materials in {{ false, true }} do
          local m = mesh.load('a.glb', {{ materials = materials }})
          local low, high = m:vertex(1), m:vertex(1)
          for i = 2, m.vertex_count do low, high = vector.min(low, m:vertex(i)), vector.max(high, m:vertex(i)) end
          near(m.triangle_count, {triangles}) near(low, {low}) near(high, {high})
        end"
    );
    passes(&folder_with("a.glb", file.glb()), &script);
}

/// The square under an armature that is shrunk and turned, with its bottom edge on joint 0 and its top
/// edge shared between that and joint 1, which has moved by `lift` in the armature since it was bound.
fn skinned(lift: [f32; 3]) -> Gltf {
    let mut file = Gltf::square();
    let armature = Mat4::from_rotation_x(FRAC_PI_2) * Mat4::from_scale(Vec3::splat(0.01));
    file.json["nodes"] = json!([
        { "matrix": armature.to_cols_array(), "children": [1, 2] },
        { "mesh": 0, "skin": 0, "translation": [7, 7, 7] },
        { "children": [3] },
        { "translation": lift },
    ]);
    let binds = file.floats("MAT4", &[armature.inverse().to_cols_array(); 2].concat());
    file.json["skins"] = json!([{ "joints": [2, 3], "inverseBindMatrices": binds }]);
    let sets = [([0; 16], [255, 255, 51, 51]), ([1; 16], [0, 0, 204, 204])];
    for (set, (joints, weights)) in sets.into_iter().enumerate() {
        let weights = weights.map(|weight| [weight, 0, 0, 0]).concat();
        file.primitive()["attributes"][format!("JOINTS_{set}")] = file.accessor("VEC4", 5121, 4, &joints);
        file.primitive()["attributes"][format!("WEIGHTS_{set}")] = file.fractions("VEC4", 5121, 4, &weights);
    }
    file
}

#[test]
fn a_skinned_mesh_follows_its_joints_and_not_its_node() {
    assert_shape(&skinned([0.0; 3]), 2, [-1.0, -1.0, 0.0], [1.0, 1.0, 0.0]);
    // The armature's -z is up, so the joint rises by 5, and the top edge by four fifths of that.
    assert_shape(&skinned([0.0, 0.0, -500.0]), 2, [-1.0, -1.0, 0.0], [1.0, 5.0, 0.0]);
    let mut unbound = skinned([0.0; 3]);
    unbound.json["skins"][0] = json!({ "joints": [2, 3] });
    assert_shape(&unbound, 2, [-0.01, 0.0, -0.01], [0.01, 0.0, 0.01]);
    unbound.json["skins"][0] = json!({ "joints": [2] });
    fails(&folder_with("a.glb", unbound.glb()), "mesh.load('a.glb')", "follows joint 1, but its skin has 1");
}

#[test]
fn morph_targets_have_their_stored_weights() {
    let mut file = Gltf::square();
    file.primitive()["targets"] =
        json!([{ "POSITION": file.floats("VEC3", &[[0.0, 0.0, 4.0]; 4].concat()) }]);
    assert_shape(&file, 2, [-1.0, -1.0, 0.0], [1.0, 1.0, 0.0]);
    file.json["meshes"][0]["weights"] = json!([0.5]);
    assert_shape(&file, 2, [-1.0, -1.0, 2.0], [1.0, 1.0, 2.0]);
    file.json["nodes"][0]["weights"] = json!([0.25]);
    assert_shape(&file, 2, [-1.0, -1.0, 1.0], [1.0, 1.0, 1.0]);
}

#[test]
fn what_the_specification_makes_optional_may_be_left_out() {
    let edits: [fn(&mut Gltf); _] = [
        |file| _ = file.push("scenes", json!({ "name": "Spare" })),
        |file| file.json["scenes"] = json!([{}, { "nodes": [0] }]),
        |file| (file.json["scene"], file.json["scenes"]) = (Value::Null, json!([{}, { "nodes": [0] }])),
        |file| file.json["textures"] = json!([{}]),
        |file| {
            file.json["animations"] =
                json!([{ "channels": [{ "sampler": 0, "target": { "path": "pointer" } }] }])
        },
        |file| {
            (file.json["cameras"], file.json["nodes"][0]["camera"]) =
                (json!([{ "type": "perspective" }]), json!(0))
        },
        |file| {
            file.json["meshes"][0]["primitives"]
                .as_array_mut()
                .unwrap()
                .push(json!({ "attributes": {}, "indices": 2 }))
        },
        |file| {
            let zeros = file.push("accessors", json!({ "componentType": 5126, "count": 4, "type": "VEC3" }));
            file.primitive()["targets"] = json!([{ "POSITION": zeros }]);
            file.json["meshes"][0]["weights"] = json!([1]);
        },
        |file| {
            file.json["extensionsRequired"] = json!(["KHR_mesh_quantization"]);
            let corners = [-127i8, -127, 0, 127, -127, 0, 127, 127, 0, -128, 127, 0];
            file.primitive()["attributes"]["POSITION"] =
                file.fractions("VEC3", 5120, 4, bytemuck::cast_slice(&corners));
        },
        |file| {
            let hidden = json!({ "mesh": 0, "extensions": { "KHR_node_visibility": { "visible": false } } });
            file.json["scenes"][0]["nodes"] = json!([0, file.push("nodes", hidden)]);
        },
    ];
    for edit in edits {
        let mut file = Gltf::square();
        edit(&mut file);
        assert_shape(&file, 2, [-1.0, -1.0, 0.0], [1.0, 1.0, 0.0]);
    }
}

fn instanced() -> Gltf {
    let mut file = Gltf::square();
    let attributes = json!({
        "TRANSLATION": file.floats("VEC3", &[0.0, 0.0, 0.0, 10.0, 0.0, 0.0, 0.0, 20.0, 0.0]),
        "ROTATION": file.floats("VEC4", &[0.0, 0.0, 0.0, 1.0, 0.0, FRAC_1_SQRT_2, 0.0, FRAC_1_SQRT_2, 0.0, 0.0, 0.0, 1.0]),
        "SCALE": file.floats("VEC3", &[1.0, 1.0, 1.0, 3.0, 1.0, 1.0, 1.0, 2.0, 1.0]),
    });
    file.json["extensionsRequired"] = json!(["EXT_mesh_gpu_instancing"]);
    file.json["nodes"][0] = json!({
        "mesh": 0, "scale": [0.5, 0.5, 0.5], "extensions": { "EXT_mesh_gpu_instancing": { "attributes": attributes } },
    });
    file
}

#[test]
fn every_instance_is_placed_within_its_node() {
    let mut file = instanced();
    assert_shape(&file, 6, [-0.5, -0.5, -1.5], [5.0, 11.0, 1.5]);
    file.json["accessors"][3]["count"] = 2.into();
    fails(
        &folder_with("a.glb", file.glb()),
        "mesh.load('a.glb')",
        "accessor 3 has 2 values, where 3 are needed",
    );
    file.json["accessors"][3]["count"] = 4_000_000_000u64.into();
    fails(&folder_with("a.glb", file.glb()), "mesh.load('a.glb')", "--max-data");
}

#[test]
fn compressed_data_is_not_taken_for_zeros() {
    let mut file = Gltf::square();
    file.json["accessors"][0].as_object_mut().unwrap().remove("bufferView");
    file.primitive()["extensions"] = json!({ "KHR_draco_mesh_compression": { "bufferView": 0 } });
    fails(&folder_with("a.glb", file.glb()), "mesh.load('a.glb')", "export it without compression");
}

#[test]
fn any_value_may_be_wrong_without_a_panic() {
    fn pointers(value: &Value, at: String) -> Vec<String> {
        let inner: Vec<_> = match value {
            Value::Array(list) => {
                list.iter().zip(0..).flat_map(|(v, i)| pointers(v, format!("{at}/{i}"))).collect()
            }
            Value::Object(map) => {
                map.iter().flat_map(|(key, v)| pointers(v, format!("{at}/{key}"))).collect()
            }
            _ => Vec::new(),
        };
        [vec![at], inner].concat()
    }
    let (folder, mut count) = (crate::common::Folder::empty(), 0);
    for mut file in [skinned([0.0; 3]), instanced(), Gltf::textured(&quarters())] {
        for pointer in pointers(&file.json, String::new()) {
            for wrong in
                [json!(0), json!(3), json!(5123), json!(u64::MAX), json!("VEC2"), json!([]), Value::Null]
            {
                let right = std::mem::replace(file.json.pointer_mut(&pointer).unwrap(), wrong);
                count += 1;
                folder.write(&format!("{count}.glb"), file.glb());
                *file.json.pointer_mut(&pointer).unwrap() = right;
            }
        }
    }
    let script = format!(
        "for i = 1, {count} do
          local ok, result = pcall(mesh.load, `{{i}}.glb`, {{ materials = true }})
          if ok then near(select(2, result:sample_color()):length(), 1) else assert(result:find(`{{i}}.glb`), result) end
        end"
    );
    passes(&folder, &script);
}
