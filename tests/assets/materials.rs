//! `materials = true`, as `shape.mesh { color = true }` finds them.

use ennead::Options;
use ennead::glam::{Vec3, vec3};
use serde_json::json;

use crate::common::Folder;
use crate::harness::*;
use crate::model_files::{Gltf, OBJ_SQUARE};

#[track_caller]
fn assert_paint(folder: &Folder, name: &str, wanted: impl Fn(Vec3) -> Vec3) {
    let init =
        format!("init = shape.mesh {{ mesh = mesh.load('{name}', {{ materials = true }}), color = true }}");
    assert_colors(&dots(folder, "", 300, &init), wanted);
}

#[track_caller]
fn assert_gltf(file: &Gltf, wanted: impl Fn(Vec3) -> Vec3) {
    assert_paint(&folder_with("a.glb", file.glb()), "a.glb", wanted);
}

#[test]
fn a_gltfs_texture_factor_and_vertex_colours_multiply() {
    let mut file = Gltf::textured(&quarters());
    assert_gltf(&file, quarter);
    file.base()["baseColorFactor"] = json!([0.5, 0.25, 1, 1]);
    let ramp = [0u16, 65535, 65535, 0].map(|level| [level; 3]).concat();
    file.primitive()["attributes"]["COLOR_0"] = file.fractions("VEC3", 5123, 4, bytemuck::cast_slice(&ramp));
    let painted = |at: Vec3| quarter(at) * vec3(0.5, 0.25, 1.0) * (at.x + 1.0) / 2.0;
    assert_gltf(&file, painted);
    file.json["nodes"][0]["scale"] = json!([-1, 1, 1]);
    assert_gltf(&file, |at| painted(at * vec3(-1.0, 1.0, 1.0)));
}

#[test]
fn a_gltfs_texture_is_moved_and_repeated_as_it_says() {
    let mut file = Gltf::textured(&quarters());
    file.base()["baseColorTexture"]["extensions"] = json!({ "KHR_texture_transform": { "offset": [1, 0] } });
    assert_gltf(&file, quarter);
    file.json["samplers"][0]["wrapS"] = 33648.into();
    assert_gltf(&file, |at| quarter(vec3(-at.x, at.y, 0.0)));
    file.json["samplers"][0]["wrapS"] = 33071.into();
    assert_gltf(&file, |at| quarter(vec3(1.0, at.y, 0.0)));

    // The coordinates turn anticlockwise about the top left corner, so the picture turns clockwise.
    let mut file = Gltf::textured(&quarters());
    let turn = json!({ "rotation": std::f64::consts::FRAC_PI_2, "offset": [0, 1], "texCoord": 1 });
    file.base()["baseColorTexture"]["extensions"] = json!({ "KHR_texture_transform": turn });
    file.primitive()["attributes"] = json!({ "POSITION": 0, "TEXCOORD_1": 1 });
    assert_gltf(&file, |at| quarter(vec3(-at.y, at.x, 0.0)));
}

#[test]
fn each_primitive_has_its_own_material_and_an_opaque_one_ignores_alpha() {
    let mut file = Gltf::textured(&png(2, &[[128, 128, 128, 0]; 2]));
    let older = json!({ "KHR_materials_pbrSpecularGlossiness": { "diffuseFactor": [0, 1, 0, 1] } });
    let second = json!({ "attributes": { "POSITION": 0 }, "material": file.push("materials", json!({ "extensions": older })) });
    let plain = json!({ "attributes": { "POSITION": 0 } });
    for (z, primitive) in [(1, second), (2, plain)] {
        let mesh = file.push("meshes", json!({ "primitives": [primitive] }));
        file.push("nodes", json!({ "mesh": mesh, "translation": [0, 0, z] }));
    }
    file.json["scenes"][0]["nodes"] = json!([0, 1, 2]);
    assert_gltf(&file, |at| [Vec3::splat(HALF_GREY), Vec3::Y, Vec3::ONE][at.z as usize]);
}

#[test]
fn a_texture_beside_a_gltf_is_read_only_for_materials_and_again_when_it_is_saved() {
    let mut file = Gltf::textured(&quarters());
    file.json["images"][0] = json!({ "uri": "art/my%20skin.png" });
    let folder = folder_with("models/a.glb", file.glb());
    passes(&folder, "mesh.load('models/a.glb')");
    let script = "local m = mesh.load('models/a.glb', { materials = true })
        fx.emitter { name = 'e', process = function(p) p.color = select(3, m:sample_color()) end }:emit(1)";
    fails(&folder, script, "my skin.png");
    folder.write("models/art/my skin.png", png(1, &[RED]));
    let mut effect = try_run(&folder, script, Options::default()).unwrap().0;
    assert_eq!(dots_of(&effect)[0].color, Vec3::X);
    folder.write("models/art/my skin.png", png(1, &[BLUE]));
    assert!(effect.reload().unwrap());
    effect.step().unwrap();
    assert_eq!(dots_of(&effect)[0].color, Vec3::Z);
}

#[test]
fn a_model_may_not_read_what_is_outside_its_folder_unless_it_is_an_image() {
    let folder = folder_with("secret.txt", quarters());
    folder.write("common.png", quarters());
    folder.write("a.mtl", "newmtl paint");
    let mut file = Gltf::textured(&quarters());
    file.json["images"][0] = json!({ "uri": "../secret.txt" });
    folder.write("models/a.glb", file.glb());
    folder.write("models/a.obj", OBJ_SQUARE);
    folder.write("models/a.mtl", "newmtl paint\nmap_Kd ..\\secret.txt");
    folder.write("models/b.obj", OBJ_SQUARE.replace("a.mtl", "../a.mtl"));
    for name in ["a.glb", "a.obj", "b.obj"] {
        fails(
            &folder,
            &format!("mesh.load('models/{name}', {{ materials = true }})"),
            "outside the model's folder",
        );
    }
    folder.write("models/a.mtl", "newmtl paint\nmap_Kd ../common.png");
    passes(&folder, "mesh.load('models/a.obj', { materials = true })");
}

#[test]
fn an_objs_texture_is_found_however_its_library_was_written() {
    // From left to right it goes from black to red, and from bottom to top from black to green.
    let ramps = png(2, &[GREEN, [255, 255, 0, 255], [0, 0, 0, 255], RED]);
    for library in [
        "newmtl paint\nmap_Kd -s 0.5 0.5 1 -o 0.25 0.25 0 my skin.png",
        "\u{feff}# Maya\r\nnewmtl other\r\nKd 1 0 0\r\nnewmtl paint\r\n\tKd 0 0 0\r\nTr 1\r\nKa spectral a.rfl\r\nmap_d\r\n\
         map_Kd -clamp on -bm 1 -o .25 .25 -s .5 .5 C:\\Users\\Art\\my skin.png # diffuse\r\n",
    ] {
        let folder = folder_with("a.obj", OBJ_SQUARE.replace("a.mtl", "art\\my lib.mtl"));
        folder.write("art/my lib.mtl", library);
        folder.write("art/my skin.png", &ramps);
        assert_paint(&folder, "a.obj", |at| vec3(at.x + 1.0, at.y + 1.0, 0.0) / 2.0);
    }
}

#[test]
fn an_objs_faces_keep_their_colours_and_its_shape_is_the_same_without_them() {
    let folder = folder_with(
        "a.obj",
        "mtllib a.mtl b.mtl\nv 0 0 0 128 255 255\nv 1 0 0 128 255 255\nv 0 1 0 128 255 255\nf 1 2 3\nl 1 2
        g ell\nusemtl Material #1\nv 2 1 1\nv 1 1 1\nv 1 2 1\nv 0 2 1\nv 0 0 1\nv 2 0 1\nvt 0.5\nf -6/-1 -5/1 -4 -3 -2 -1
        usemtl Material #2\nv 0 0 2\nv 1 0 2\nv 0 1 2\nf -3 -2 -1",
    );
    folder.write("a.mtl", "newmtl Material #1\nKd 0.5 0.25 0");
    folder.write("b.mtl", "newmtl Material #2\nKd 0.75");
    assert_paint(&folder, "a.obj", |at| {
        [vec3(HALF_GREY, 1.0, 1.0), vec3(0.5, 0.25, 0.0), Vec3::splat(0.75)][at.z as usize]
    });
    passes(
        &folder,
        "local bare, painted = mesh.load('a.obj'), mesh.load('a.obj', { materials = true })
        assert(bare ~= painted and bare.vertex_count == painted.vertex_count and select(3, bare:sample_color()) == vector.one)
        for i = 1, bare.vertex_count do assert(bare:vertex(i) == painted:vertex(i) and bare:normal(i) == painted:normal(i)) end",
    );
}

#[test]
fn what_cannot_be_painted_is_said() {
    let (folder, load) = (folder_with("a.obj", OBJ_SQUARE), "mesh.load('a.obj', { materials = true })");
    fails(&folder, load, "a.mtl");
    for (library, wanted) in [
        ("newmtl paint\n\nKd 0,5 0 0", "a.mtl, line 3: Kd needs one or three numbers"),
        ("newmtl paint\nmap_Kd -s 1 1", "a.mtl, line 2: map_Kd needs the name of a file"),
        ("newmtl paint\nmap_Kd a.obj", "the image a.obj: it is not a PNG or JPEG file"),
    ] {
        folder.write("a.mtl", library);
        fails(&folder, load, wanted);
    }
    let bare = "shape.mesh { mesh = mesh.load('a.obj'), color = true }";
    for (library, script, wanted) in [
        ("newmtl other", load, "main.lua:1: in the model a.obj, no library has the material 'paint'"),
        ("newmtl paint\nmap_d holes.png", load, "the mask holes.png is not read"),
        ("", &format!("\nlocal hook = {bare}"), "main.lua:2: this mesh has no colours"),
    ] {
        folder.write("a.mtl", library);
        assert!(matches!(&warnings(&folder, script)[..], [only] if only.contains(wanted)), "{wanted}");
    }
    folder.write("a.obj", OBJ_SQUARE.replace("4/4", "4/5"));
    fails(&folder, load, "line 11: a face has the corner '4/5'");
}

#[test]
fn textures_count_against_memory() {
    let folder = folder_with("a.glb", Gltf::textured(&png(1024, &vec![RED; 1 << 20])).glb());
    try_run(&folder, "mesh.load('a.glb')", with_data_limit(2)).unwrap();
    fails_with(&folder, "mesh.load('a.glb', { materials = true })", with_data_limit(2), "--max-data");
}
