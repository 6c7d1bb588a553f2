//! A draw list holds what a host must draw, in order and in the world.

use std::sync::{Arc, Mutex};

use ennead::draw::{Blend, Edge, Filter, Geometry, Sprite};
use ennead::glam::camera::rh::view::look_at_affine3a;
use ennead::glam::{Affine3A, Vec3, Vec4, vec3};
use ennead::{DrawList, Effect, Message, Options, Source, View};

use crate::common::Folder;
use crate::{load, reload};

/// With sizes left as they are.
fn flat(to_eye: Affine3A) -> View {
    View::orthographic(to_eye, 0.0, 1)
}

/// From +z.
fn front() -> View {
    flat(Affine3A::from_translation(Vec3::Z * -10.0))
}

fn draw(effect: &Effect, view: &View) -> DrawList {
    let mut list = DrawList::with_sprite_instances();
    effect.draw(view, &mut list);
    list
}

#[track_caller]
fn after_a_step(script: &str) -> DrawList {
    let mut effect = load(script);
    effect.step().unwrap();
    draw(&effect, &front())
}

/// Sizes and colours pass through 16-bit floats.
#[track_caller]
fn assert_near(got: &[f32], wanted: &[f32]) {
    let is_near = |(got, wanted): (&f32, &f32)| (got - wanted).abs() <= 2e-3 * wanted.abs().max(1.0);
    assert!(got.len() == wanted.len() && got.iter().zip(wanted).all(is_near), "{got:?} is not {wanted:?}");
}

#[track_caller]
fn assert_placed(sprite: &Sprite, wanted: [Vec3; 3]) {
    assert_near(
        &[sprite.center, sprite.right, sprite.up].concat(),
        wanted.map(|way| way.to_array()).as_flattened(),
    );
}

/// A folder with `main.lua`, and an `image.png` of 8 by 4 pixels of one colour.
fn with_image(script: &str, color: [u8; 4]) -> Folder {
    let folder = Folder::with_script(script);
    image::RgbaImage::from_pixel(8, 4, image::Rgba(color)).save(folder.path("image.png")).unwrap();
    folder
}

#[test]
fn a_sprite_is_scaled_turned_and_hung_from_its_pivot() {
    let list = after_a_step(
        "fx.emitter { pivot = vec3(0, -0.5, 0) }:emit(1, {
            position = vec3(1, 2, 3), size = 2, scale = vec3(3, 1, 1), angle = 0.5, color = vec3(4, 2, 1), alpha = 0.5 })",
    );
    let (sin, cos) = 0.5f32.sin_cos();
    let (right, up) = (vec3(cos, sin, 0.0) * 3.0, vec3(-sin, cos, 0.0));
    assert_placed(&list.sprites()[0], [vec3(1.0, 2.0, 3.0) + up, right, up]);
    assert_eq!(list.sprites()[0].color, [2.0, 1.0, 0.5, 0.5]);
}

#[test]
fn each_align_faces_its_own_way() {
    let to_eye = look_at_affine3a(vec3(0.0, 10.0, 10.0), Vec3::ZERO, Vec3::Y);
    let (view, tilted) = (flat(to_eye), vec3(0.0, 1.0, -1.0).normalize());
    for (look, wanted) in [
        ("align = 'camera'", [Vec3::X, tilted]),
        ("align = 'upright'", [Vec3::X, Vec3::Y]),
        ("align = 'rotation'", [Vec3::NEG_Z, Vec3::Y]),
        ("align = 'velocity'", [-tilted, Vec3::X]),
        ("stretch = 0.1", [-tilted, Vec3::X * (2.0 + 0.1 * 60.0) / 2.0]),
    ] {
        let mut effect = load(&format!(
            "fx.emitter {{ {look} }}
                :emit(1, {{ size = 2, velocity = vec3(60, 0, 0), rotation = quat.look(vec3(1, 0, 0)) }})"
        ));
        effect.advance(0.1).unwrap();
        assert_placed(&draw(&effect, &view).sprites()[0], [Vec3::X * 6.0, wanted[0], wanted[1]]);
    }
}

#[test]
fn local_particles_come_in_the_world() {
    let list = after_a_step(
        "fx.emitter { space = 'local', position = vec3(5, 0, 0), scale = 3 }:emit(1, { position = vec3(0, 1, 0) })",
    );
    assert_placed(&list.sprites()[0], [vec3(5.0, 3.0, 0.0), Vec3::X * 1.5, Vec3::Y * 1.5]);
}

#[test]
fn between_steps_it_is_part_of_the_way_only_with_keep_previous() {
    for (keep_previous, steps) in [(true, 9.25), (false, 10.0)] {
        let mut options = Options::default();
        options.keep_previous = keep_previous;
        let script = "fx.emitter {}:emit(1, { velocity = vec3(60, 0, 0) })";
        let mut effect = Effect::load(Source::text("main.lua", script), options).unwrap();
        effect.advance(10.25 / 60.0).unwrap();
        assert_near(&draw(&effect, &front()).sprites()[0].center, &[steps, 0.0, 0.0]);
    }
}

#[test]
fn colours_are_blended_between_steps_but_not_in_a_crowd() {
    for (count, steps) in [(20_000, 9.25), (20_001, 10.0)] {
        let mut options = Options::default();
        options.keep_previous = true;
        let script = format!(
            "fx.emitter {{ target = {{ alpha = 0 }} }}:emit({count}, {{ velocity = vec3(60, 0, 0) }})"
        );
        let mut effect = Effect::load(Source::text("main.lua", &script), options).unwrap();
        effect.advance(10.25 / 60.0).unwrap();
        let sprite = draw(&effect, &front()).sprites()[0];
        assert_near(&[sprite.center[0], sprite.color[3]], &[9.25, 1.0 - steps / 60.0]);
    }
}

#[test]
fn a_speck_is_widened_and_gives_the_same_light() {
    let mut effect = load("fx.emitter { sprite = 'disc' }:emit(1, { size = 0.01 })");
    effect.step().unwrap();
    // At a distance of 10, a pixel is a tenth of a unit.
    let list = draw(&effect, &View::perspective(front().to_eye, 2.0 * 0.5f32.atan(), 100));
    assert_placed(&list.sprites()[0], [Vec3::ZERO, Vec3::X * 0.1, Vec3::Y * 0.1]);
    assert_near(&[list.sprites()[0].color[3] * (0.2f32 / 0.01).powi(2)], &[1.0]);
}

#[test]
fn vertices_are_the_corners_of_the_instances_at_any_number_of_threads() {
    let script = "fx.emitter { sprite = 'smoke', init = { angle = { 0, 6 }, alpha = { 0, 1 }, shape.box { size = 9 } } }:emit(40000)";
    let mut lists = [DrawList::with_sprite_instances(), DrawList::default()];
    for (threads, list) in [1, 3].into_iter().zip(&mut lists) {
        let mut options = Options::default();
        options.threads = Some(threads);
        let mut effect = Effect::load(Source::text("main.lua", script), options).unwrap();
        effect.step().unwrap();
        effect.draw(&front(), list);
    }
    let [instances, quads] = &lists;
    assert_eq!(instances.batches()[0].geometry, Geometry::Sprites(0..40_000));
    assert_eq!(quads.batches()[0].geometry, Geometry::Triangles(0..240_000));
    assert_eq!(quads.indices()[6..12], [4, 5, 6, 6, 5, 7]);
    assert!(instances.sprites().is_sorted_by(|far, near| far.center[2] <= near.center[2] + 1e-3));
    for (sprite, corners) in instances.sprites().iter().zip(quads.vertices().chunks(4)) {
        for (vertex, (x, y)) in corners.iter().zip([(-1.0, -1.0), (1.0, -1.0), (-1.0, 1.0), (1.0, 1.0)]) {
            let position =
                Vec3::from(sprite.center) + Vec3::from(sprite.right) * x + Vec3::from(sprite.up) * y;
            assert_near(&vertex.position, &position.to_array());
            let [left, top, right, bottom] = sprite.region;
            assert_eq!(vertex.uv, [if x < 0.0 { left } else { right }, if y < 0.0 { bottom } else { top }]);
            assert_eq!(vertex.color, sprite.color);
        }
    }
}

#[test]
fn built_in_sprites_share_a_batch_and_order_comes_before_depth() {
    let list = after_a_step(
        "for z, look in { { order = 1 }, { sprite = 'smoke' }, { blend = 'add' }, { sprite = 'spark' }, { blend = 'multiply' }, { blend = 'distort' } } do
            fx.emitter(look):emit(1, { position = vec3(0, 0, z) })
        end",
    );
    let sprites: Vec<_> = list.sprites().iter().map(|sprite| (sprite.center[2], sprite.color[3])).collect();
    assert_eq!(sprites, [(2.0, 1.0), (3.0, 0.0), (4.0, 1.0), (5.0, 1.0), (6.0, 1.0), (1.0, 1.0)]);
    let batches: Vec<_> = list.batches().iter().map(|batch| (batch.blend, batch.geometry.clone())).collect();
    let wanted =
        [(Blend::Alpha, 0..3), (Blend::Multiply, 3..4), (Blend::Distort, 4..5), (Blend::Alpha, 5..6)];
    assert_eq!(batches, wanted.map(|(blend, sprites)| (blend, Geometry::Sprites(sprites))));
}

#[test]
fn batches_stay_few_when_images_are_finely_mixed() {
    for (blend, most) in [("add", 2), ("alpha", 1024)] {
        let folder = with_image(
            &format!("for i = 1, 100 do
                fx.emitter {{ blend = '{blend}', sprite = i % 2 == 0 and 'glow' or 'image.png', init = shape.box {{ size = 9 }} }}:emit(100)
            end"),
            [255; 4],
        );
        let mut effect = Effect::open(folder.path("main.lua")).unwrap();
        effect.step().unwrap();
        let list = draw(&effect, &front());
        assert!((2..=most).contains(&list.batches().len()), "{} batches with {blend}", list.batches().len());
        assert_eq!(list.sprites().len(), 10_000);
    }
}

#[test]
fn the_glow_in_the_atlas_is_its_formula() {
    let list = after_a_step("fx.emitter {}:emit(1)");
    let image = &list.images()[list.batches()[0].texture.image];
    let [left, top, right, _] = list.sprites()[0].region.map(|part| (part * image.size()[0] as f32) as usize);
    let width = right - left;
    for x in 0..width {
        let square = ((2 * x + 1) as f32 / width as f32 - 1.0).powi(2) + (width as f32).powi(-2);
        let lobe = |radius: f32| (1.0 - square / (radius * radius)).max(0.0).powi(4);
        let wanted = 0.58 * lobe(0.42) + 0.33 * lobe(0.7) + 0.09 * lobe(1.0);
        let alpha = image.pixels()[4 * ((top + width / 2) * image.size()[0] as usize + left + x) + 3];
        assert!((f32::from(alpha) - 255.0 * wanted).abs() <= 0.51, "{alpha} at {x}");
    }
}

#[test]
fn an_image_keeps_its_id_until_it_is_saved_anew_and_then_leaves_the_list() {
    let script = "fx.emitter { rate = 60, sprite = 'image.png', filter = 'nearest', flipbook = { columns = 4, rows = 2 }, init = { frame = 6 } }";
    let folder = with_image(script, [255, 0, 0, 128]);
    let (mut effect, mut list) =
        (Effect::open(folder.path("main.lua")).unwrap(), DrawList::with_sprite_instances());
    effect.advance(0.1).unwrap();
    effect.draw(&front(), &mut list);
    assert_eq!(list.sprites()[0].region, [0.5, 0.5, 0.75, 1.0]);
    assert_eq!(
        (list.batches()[0].texture.filter, list.batches()[0].texture.edges),
        (Filter::Nearest, [Edge::Clamp; 2])
    );
    let first = list.images()[0].clone();
    let red = (255.0 * (1.055 * (128.0f32 / 255.0).powf(1.0 / 2.4) - 0.055)).round() as u8;
    assert_eq!((first.size(), first.pixels()), ([8, 4], &[red, 0, 0, 128].repeat(32)[..]));
    assert_eq!(draw(&effect, &front()).images()[0].id(), first.id());

    image::RgbaImage::from_pixel(4, 2, image::Rgba([0, 255, 0, 255])).save(folder.path("image.png")).unwrap();
    assert!(effect.reload().unwrap());
    effect.draw(&front(), &mut list);
    let [second] = list.images() else { panic!("the list has {} images", list.images().len()) };
    assert!(second.id() != first.id() && second.size() == [4, 2]);
}

#[test]
fn a_trail_narrows_and_fades_from_its_head() {
    let mut effect = load(
        "fx.emitter { sprite = false, trail = { seconds = 0.5, width = 0.4 } }:emit(1, { velocity = vec3(10, 0, 0), lifetime = 9 })",
    );
    effect.advance(1.0).unwrap();
    let list = draw(&effect, &front());
    let (behind, round_end): (Vec<&ennead::draw::Vertex>, Vec<_>) =
        list.vertices().iter().partition(|vertex| vertex.position[0] < 10.01);
    for vertex in &behind {
        let left = (vertex.position[0] - 5.0) / 5.0;
        assert_near(&[vertex.position[1].abs(), vertex.color[3]], &[0.2 * left, left * left]);
    }
    assert_near(&[behind.iter().map(|vertex| vertex.position[0]).fold(f32::MAX, f32::min)], &[5.0]);
    assert_near(&round_end.iter().map(|vertex| vertex.position[0]).collect::<Vec<_>>(), &[10.2; 2]);
}

#[test]
fn a_ribbon_is_mitred_and_a_link_fades_with_its_length() {
    let points = "for _, at in { vec3(0, 0, 0), vec3(4, 0, 0), vec3(4, 3, 0) } do e:emit(1, { position = at, size = 1 }) end";
    let ribbon =
        after_a_step(&format!("local e = fx.emitter {{ ribbon = {{ align = 'rotation' }} }} {points}"));
    let mut corners: Vec<_> =
        ribbon.vertices().iter().map(|vertex| [vertex.position[0], vertex.position[1]]).collect();
    corners.sort_by(|a, b| a.partial_cmp(b).unwrap());
    let wanted =
        [[0.0, -0.5], [0.0, 0.5], [3.5, 0.5], [3.5, 0.5], [3.5, 3.0], [4.5, -0.5], [4.5, -0.5], [4.5, 3.0]];
    assert_near(corners.as_flattened(), wanted.as_flattened());

    let links = after_a_step(&format!(
        "local e = fx.emitter {{ sprite = false, links = {{ within = 4.5 }} }} {points}"
    ));
    let mut alphas: Vec<_> = links.vertices().chunks(4).map(|quad| quad[0].color[3]).collect();
    alphas.sort_by(f32::total_cmp);
    assert_near(&alphas, &[1.0 - 4.0 / 4.5, 1.0 - 3.0 / 4.5]);
}

#[test]
fn solid_meshes_come_first_and_translucent_ones_before_the_sprites_of_their_order() {
    let mut effect = load(
        "fx.emitter {}:emit(1)
        local cubes = fx.emitter { mesh = mesh.cube() }
        cubes:emit(1, { position = vec3(0, 0, 2), alpha = 0.5 })
        cubes:emit(1, { position = vec3(0, 0, -2), alpha = 0.5 })
        cubes:emit(1, { position = vec3(1, 2, 3), size = 2, scale = vec3(1, 2, 3), rotation = quat.look(vec3(1, 0, 0)) })
        local corners = { vec3(0, 0, 0), vec3(1, 0, 0), vec3(0, 1, 0), vec3(0, 0, 1) }
        local fold = mesh.new { vertices = corners, triangles = { { 1, 2, 3 }, { 1, 3, 4 } } }
        fx.object { mesh = fold, wireframe = true, order = 1 }",
    );
    effect.step().unwrap();
    let mut list = draw(&effect, &front());
    let shapes = list.batches().iter().map(|batch| match &batch.geometry {
        Geometry::Meshes { indices, instances, is_wireframe, .. } => {
            (batch.blend, indices.len(), instances.len(), *is_wireframe)
        }
        _ => (batch.blend, 0, 0, false),
    });
    let (solid, alpha) = (Blend::Solid { cutoff: 0.0 }, Blend::Alpha);
    let wanted =
        [(solid, 3 * 12, 1, false), (alpha, 3 * 12, 2, false), (alpha, 0, 0, false), (alpha, 2 * 5, 1, true)];
    assert_eq!(shapes.collect::<Vec<_>>(), wanted);
    let [solid, far, near, _] = list.mesh_instances() else { panic!("there are four") };
    assert_near(
        solid.transform.as_flattened(),
        [[0.0, 0.0, 6.0, 1.0], [0.0, 4.0, 0.0, 2.0], [-2.0, 0.0, 0.0, 3.0]].as_flattened(),
    );
    assert_eq!([far, near].map(|one| (one.transform[2][3], one.color)), [(-2.0, [0.5; 4]), (2.0, [0.5; 4])]);
    for vertex in list.meshes()[0].vertices() {
        assert_eq!(
            (Vec3::from(vertex.position).dot(vertex.normal.into()), Vec4::from(vertex.color)),
            (0.5, Vec4::ONE)
        );
    }

    reload(&mut effect, "fx.emitter {}");
    effect.draw(&front(), &mut list);
    assert!(list.meshes().is_empty() && list.mesh_instances().is_empty());
}

const PIXELS: &str = "local steps = { 0.25, 0.5 }
    local function pixel(p, f)
        local sum = 0
        for i = 1, p.heat do sum += noise.simplex(f.position * i) end
        return f.color * sum * steps[p.id % 2 + 1], f.alpha
    end
    local e = fx.emitter { attributes = { heat = 0 }, blend = 'add', pixel = pixel }
    for heat = 3, 5 do e:emit(1, { heat = heat, alpha = 0.5 }) end
    fx.object { mesh = mesh.cube(), pixel = fx.look.rim() }";

#[test]
fn a_pixel_comes_with_each_vertex_row_and_data_that_lasts() {
    let (mut effect, mut list) = (load(PIXELS), DrawList::with_sprite_instances());
    effect.step().unwrap();
    effect.draw(&front(), &mut list);
    let batch = list.batches().last().unwrap();
    assert_eq!(batch.geometry, Geometry::Triangles(0..18));
    let inputs: Vec<_> =
        list.pixel_vertices().iter().map(|vertex| (vertex.row, vertex.uv, vertex.color)).collect();
    let corners = [[0.0, 0.0], [1.0, 0.0], [0.0, 1.0], [1.0, 1.0]];
    assert_eq!(inputs, [0, 1, 2].map(|row| corners.map(|uv| (row, uv, [1.0, 1.0, 1.0, 0.5]))).concat());
    let pixel = &list.pixels()[batch.pixel.unwrap()];
    assert!(pixel.words().windows(3).any(|words| words == [3.0, 4.0, 5.0].map(f32::to_bits)));

    let ids =
        |list: &DrawList| list.pixels().iter().map(|pixel| (pixel.id(), pixel.data_id())).collect::<Vec<_>>();
    let first = ids(&list);
    effect.step().unwrap();
    effect.draw(&front(), &mut list);
    assert_eq!(ids(&list), first);
}

#[cfg(feature = "viewer")]
#[test]
fn a_pixel_is_a_whole_module_of_valid_wgsl() {
    use wgpu::naga::valid::{Capabilities, ValidationFlags, Validator};
    let list = after_a_step(PIXELS);
    assert_eq!(list.pixels().len(), 2);
    for pixel in list.pixels() {
        let module = wgpu::naga::front::wgsl::parse_str(pixel.wgsl()).unwrap();
        Validator::new(ValidationFlags::all(), Capabilities::default()).validate(&module).unwrap();
        let entries: Vec<_> = module.entry_points.iter().map(|entry| entry.name.as_str()).collect();
        assert_eq!(entries, ["quad_vertex", "mesh_vertex", "fragment", "solid_fragment"]);
    }
}

#[test]
fn a_layer_of_added_light_is_left_unsorted_between_those_that_are() {
    let script = "for order, blend in { 'alpha', 'add', 'alpha' } do
          local e = fx.emitter { blend = blend, order = order, init = { lifetime = 9 } }
          for _, z in { 2, -2, 0 } do e:emit(1, { position = vec3(order, 0, z) }) end
        end";
    let list = after_a_step(script);
    let places =
        Vec::from_iter(list.sprites().iter().map(|sprite| [0, 2].map(|axis| sprite.center[axis] as i32)));
    assert_eq!(places, [[1, -2], [1, 0], [1, 2], [2, 2], [2, -2], [2, 0], [3, -2], [3, 0], [3, 2]]);
}

#[test]
fn many_small_pools_of_added_light_are_one_batch_with_every_sprite_once() {
    let list = after_a_step(
        "for x = 1, 40 do
          fx.emitter { blend = 'add' }:emit(1, { position = vec3(x, 0, 0) })
          fx.emitter { blend = 'add', sprite = 'smoke' }:emit(1, { position = vec3(-x, 0, 0) })
        end",
    );
    let places = Vec::from_iter(list.sprites().iter().map(|sprite| sprite.center[0] as i32));
    assert_eq!((list.batches().len(), places), (1, (1..=40).flat_map(|x| [x, -x]).collect()));
}

/// The effect after a step, and its warnings so far.
pub fn limited_to(data_mib: usize, script: &str) -> (Effect, Arc<Mutex<Vec<String>>>) {
    let (mut options, warnings) = (Options::default(), Arc::<Mutex<Vec<String>>>::default());
    let heard = warnings.clone();
    options.limits.data_mib = data_mib;
    options.on_message = Arc::new(move |message| {
        if let Message::Warning(warning) = message {
            heard.lock().unwrap().push(warning);
        }
    });
    let mut effect = Effect::load(Source::text("main.lua", script), options).unwrap();
    effect.step().unwrap();
    (effect, warnings)
}

#[test]
fn a_list_that_would_pass_the_data_limit_is_empty_and_says_so_until_it_fits() {
    for (look, count) in [
        ("sprite = 'disc'", 100_000),
        ("ribbon = true", 100_000),
        ("mesh = mesh.cube()", 100_000),
        ("pixel = function(p) return p.position end", 50_000),
        ("sprite = false, links = { within = 9 }", 1000),
        ("sprite = false, trail = { seconds = 0.5 }", 5000),
    ] {
        let (mut effect, warnings) = limited_to(
            12,
            &format!(
                "fx.emitter {{}}:emit(1)
                 local e = fx.emitter {{ name = 'e', {look}, init = shape.sphere {{ radius = 1, speed = 1 }} }}
                 e:emit({count}, {{ lifetime = 0.5 }}) e:emit(10, {{ lifetime = 9 }})"
            ),
        );
        let mut list = DrawList::default();
        (0..20).try_for_each(|_| effect.step()).unwrap();
        for _ in 0..3 {
            effect.step().unwrap();
            effect.draw(&front(), &mut list);
            assert!(list.batches().is_empty() && list.vertices().is_empty(), "{look}");
        }
        assert_eq!(effect.emitter("e").unwrap().counts().alive, count + 10);
        (0..50).try_for_each(|_| effect.step()).unwrap();
        effect.draw(&front(), &mut list);
        assert!(list.vertices().len() / 4 + list.mesh_instances().len() >= 10, "{look}");
        assert_eq!(
            *warnings.lock().unwrap(),
            [
                "main.lua:2: nothing is drawn: a frame would bring the effect's data past the limit of 12 MiB (--max-data)"
            ]
        );
    }
}

/// A record of 32 bytes and a sprite of 68 come to 9.5 MiB.
#[test]
fn a_list_holds_its_share_of_the_limit_until_it_is_dropped() {
    let (effect, _) = limited_to(16, "fx.emitter { blend = 'add' }:emit(100000)");
    let mut first = DrawList::with_sprite_instances();
    (0..3).for_each(|_| effect.draw(&front(), &mut first));
    assert_eq!([first.sprites().len(), draw(&effect, &front()).sprites().len()], [100_000, 0]);
    drop(first);
    assert_eq!(draw(&effect, &front()).sprites().len(), 100_000);
}

#[test]
fn slips_in_the_script_leave_room_to_say_what_is_not_drawn() {
    let slips = "force.drag(1)\nlocal _ = rgb(255, 128, 0), math.random(-0.5, 0.5), noise.perlin(1, 2, 3)\n";
    let script = slips.repeat(10) + "fx.emitter { light = { radius = 1 } }:emit(257)";
    let (effect, warnings) = limited_to(64, &script);
    draw(&effect, &front());
    let warnings = warnings.lock().unwrap();
    assert!(warnings.len() == 11 && warnings[10].starts_with("main.lua:21: more than 256"), "{warnings:?}");
}

#[test]
fn a_flipbook_with_more_cells_than_a_record_can_name_is_warned_of() {
    for (rows, wanted) in [(255, 0), (256, 1)] {
        let look = format!("sprite = fx.text('a'), flipbook = {{ columns = 256, rows = {rows} }}");
        let (effect, warnings) = limited_to(64, &format!("fx.emitter {{ {look} }}:emit(1)"));
        assert_eq!(draw(&effect, &front()).sprites().len(), 1);
        assert_eq!(
            warnings.lock().unwrap().iter().filter(|warning| warning.contains("65,534 cells")).count(),
            wanted
        );
    }
}
