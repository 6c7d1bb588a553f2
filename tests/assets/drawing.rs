//! Images and materials, in real pixels.

use ennead::glam::Vec3;
use ennead::kiss3d::pollster::block_on;
use ennead::kiss3d::prelude::{OrbitCamera3d, SceneNode3d, Window};
use ennead::kiss3d::window::CanvasSetup;
use serde_json::json;

use crate::harness::*;
use crate::model_files::{Gltf, OBJ_SQUARE};
use crate::picture::{Picture, assert_light, render_in, staged};

const MODEL: &str = "mesh.load('a.glb', { materials = true })";

fn draw(script: &str, files: &[(&str, &[u8])]) -> Picture {
    let folder = staged(script);
    files.iter().for_each(|(name, bytes)| _ = folder.write(name, bytes));
    render_in(&folder, &[])
}

/// The model from -4 to 4, unlit, before a blue background.
fn draw_gltf(file: &Gltf, values: &str) -> Picture {
    let script = format!(
        "stage {{ background = '#00f' }} one({{ mesh = {MODEL}, lit = false }}, {{ size = 4, {values} }})"
    );
    draw(&script, &[("a.glb", &file.glb())])
}

#[track_caller]
fn assert_quarters(picture: &Picture, reach: f64, wanted: [[f64; 3]; 4]) {
    for ((x, y), light) in [(-1.0, 1.0), (1.0, 1.0), (-1.0, -1.0), (1.0, -1.0)].into_iter().zip(wanted) {
        assert_light(picture.at(x * reach, y * reach), light);
    }
}

const QUARTERS: [[f64; 3]; 4] = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0], [1.0; 3]];

#[test]
#[ignore = "needs a graphics driver"]
fn texture_factor_vertex_colours_and_tint_multiply() {
    let mut file = Gltf::textured(&quarters());
    assert_quarters(&draw_gltf(&file, ""), 0.2, QUARTERS);
    file.base()["baseColorFactor"] = json!([0.5, 1, 1, 0]);
    file.primitive()["attributes"]["COLOR_0"] =
        file.floats("VEC3", &[0.0, 1.0, 1.0, 0.0].map(|green| [1.0, green, 1.0]).concat());
    // The pixels' centres are at 2.05, where the ramp from -4 to 4 has come to 0.756.
    let wanted = [[0.5, 0.0, 0.0], [0.0, 0.756, 0.0], [0.0, 0.0, 0.25], [0.5, 0.756, 0.25]];
    assert_quarters(&draw_gltf(&file, "color = vec3(1, 1, 0.25)"), 2.02, wanted);
}

#[test]
#[ignore = "needs a graphics driver"]
fn alpha_is_ignored_cut_out_or_blended_as_the_material_says() {
    let mut file = Gltf::textured(&png(2, &[RED, [255, 0, 0, 153], [255, 0, 0, 51], [255, 0, 0, 0]]));
    let over_blue = |alphas: [f64; 4]| alphas.map(|alpha| [alpha, 0.0, 1.0 - alpha]);
    for (mode, alphas) in
        [("OPAQUE", [1.0; 4]), ("MASK", [1.0, 1.0, 0.0, 0.0]), ("BLEND", [1.0, 0.6, 0.2, 0.0])]
    {
        file.json["materials"][0]["alphaMode"] = mode.into();
        assert_quarters(&draw_gltf(&file, ""), 2.0, over_blue(alphas));
        // A faded mesh shows one side of each face.
        assert_quarters(&draw_gltf(&file, "alpha = 0.5"), 2.0, over_blue(alphas.map(|alpha| alpha / 2.0)));
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn glass_tints_the_solid_part_of_its_own_model_only_from_in_front() {
    let mut file = Gltf::textured(&png(1, &[RED]));
    let glass = file.push(
        "materials",
        json!({ "alphaMode": "BLEND", "pbrMetallicRoughness": { "baseColorFactor": [0, 1, 0, 0.25] } }),
    );
    file.push(
        "meshes",
        json!({ "primitives": [{ "attributes": { "POSITION": 0 }, "indices": 2, "material": glass }] }),
    );
    for side in [-0.5, 0.5] {
        file.push(
            "nodes",
            json!({ "mesh": 1, "translation": [side, 0, side / 10.0], "scale": [0.4, 1.2, 1] }),
        );
    }
    file.json["scenes"][0]["nodes"] = json!([2, 0, 1]);
    let picture = draw_gltf(&file, "");
    assert_light(picture.at(2.0, 0.0), [0.75, 0.25, 0.0]);
    assert_light(picture.at(-2.0, 0.0), [1.0, 0.0, 0.0]);
    assert_light(picture.at(-2.0, 4.4), [0.0, 0.25, 0.75]);
}

#[test]
#[ignore = "needs a graphics driver"]
fn a_painted_obj_is_lit_as_a_mesh_of_that_colour_and_is_white_without_materials() {
    let texture = png(1, &[[128, 255, 255, 255]]);
    let files = [
        ("a.obj", OBJ_SQUARE.as_bytes()),
        ("a.mtl", b"newmtl paint\nKd 1 0.5 0\nmap_Kd a.png"),
        ("a.png", &texture),
    ];
    let object = |fields: &str| {
        draw(&format!("fx.object {{ scale = 3, rotation = quat.euler(0.3, 0.4, 0), {fields} }}"), &files)
    };
    let painted = object("mesh = mesh.load('a.obj', { materials = true })");
    assert!(painted.at(0.0, 0.0).y > 0.1);
    assert!(
        painted.distance(&object(&format!("mesh = mesh.load('a.obj'), color = vec3({HALF_GREY}, 0.5, 0)")))
            <= 1
    );
    let wires = ["true", "false"].map(|flag| {
        object(&format!("wireframe = true, mesh = mesh.load('a.obj', {{ materials = {flag} }})"))
    });
    assert!(wires[0] == wires[1] && wires[0].total().z > 10.0);
}

#[test]
#[ignore = "needs a graphics driver"]
fn an_image_is_a_sprite_as_its_path_is_and_keeps_its_filter() {
    let sprite = |source: &str| {
        draw(&format!("one({{ sprite = {source} }}, {{ size = 8 }})"), &[("a.png", &quarters())])
    };
    assert!(sprite("fx.image('a.png')") == sprite("'a.png'"));
    assert_quarters(&sprite("fx.image('a.png', { filter = 'nearest' })"), 0.2, QUARTERS);
    let letter = sprite("fx.text('I')");
    assert_light(letter.at(0.0, 0.0), [1.0; 3]);
    assert_light(letter.at(3.0, 0.0), [0.0; 3]);
}

#[test]
#[ignore = "needs a graphics driver"]
fn a_layer_draws_materials_in_a_hosts_scene() {
    let mut window = block_on(Window::new_headless_with_setup(64, 64, CanvasSetup::default()));
    window.set_shadows_enabled(false);
    let (mut scene, mut camera) = (SceneNode3d::empty(), OrbitCamera3d::new(Vec3::Z * 10.0, Vec3::ZERO));
    let mut layer = ennead::Layer::default();
    let mut file = Gltf::textured(&quarters());
    for mode in ["OPAQUE", "BLEND"] {
        file.json["materials"][0]["alphaMode"] = mode.into();
        let script = format!(
            "fx.emitter {{ mesh = {MODEL}, lit = false }}:emit(1, {{ size = 3 }}) fx.emitter {{}}:emit(1, {{ size = 0.1 }})"
        );
        layer.update(&try_run(&folder_with("a.glb", file.glb()), &script, Default::default()).unwrap().0);
        block_on(window.render(Some(&mut scene), None, Some(&mut camera), None, Some(&mut layer), None));
        let image = window.snap_image();
        // The host's tone mapping decides the exact bytes.
        let lit = [(22, 22), (42, 22), (22, 42), (42, 42)]
            .map(|(x, y)| image.get_pixel(x, y).0.map(|byte| byte > 150));
        assert_eq!(lit, QUARTERS.map(|color| color.map(|channel| channel > 0.5)), "{mode}");
    }
}
