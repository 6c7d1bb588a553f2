//! Each of `fx.look` does what the manual says.

use crate::picture::*;

const IMAGE: &str = "local image = fx.image('image.png', { filter = 'nearest' })";

/// A white quad with that look, where `image` has greys of 0, 0.2, 0.6 and 1 from left to right.
fn with_greys(look: &str) -> [ennead::glam::DVec3; 4] {
    let script =
        format!("{IMAGE} sheet({{ mesh = mesh.quad(), lit = false, pixel = {look} }}, {{ lifetime = 0.2 }})");
    let picture = render_with(&[&[0, 51, 153, 255].map(grey)], &script);
    [-3.75, -1.25, 1.25, 3.75].map(|x| picture.at(x, 0.0))
}

#[track_caller]
fn assert_greys(look: &str, wanted: [[f64; 3]; 4]) {
    with_greys(look).into_iter().zip(wanted).for_each(|(got, wanted)| assert_light(got, wanted));
}

#[test]
#[ignore = "needs a graphics driver"]
fn dissolve_eats_the_darkest_first_behind_a_glowing_edge() {
    // Half way through its life, the edge reaches from 0.1 to 0.9. A smooth step is 0.043 at 1/8, and 0.684 at 5/8.
    let look = "fx.look.dissolve { image = image, edge = 0.79, color = '#f00' }";
    assert_greys(look, [[0.0; 3], [1.0, 0.043, 0.043], [1.0, 0.684, 0.684], [1.0; 3]]);
    assert_greys("fx.look.dissolve { amount = 0 }", [[1.0; 3]; 4]);
    assert_greys("fx.look.dissolve { amount = 1 }", [[0.0; 3]; 4]);
}

#[test]
#[ignore = "needs a graphics driver"]
fn scroll_slides_and_repeats() {
    let light = |level: u8| linear(grey(level)).to_array();
    assert_greys("fx.look.scroll { image = image, speed = vec3(2.5, 0, 0) }", [255, 0, 51, 153].map(light));
    assert_greys(
        "fx.look.scroll { image = image, speed = vec3(0, 0, 0), scale = 3 }",
        [51, 0, 255, 153].map(light),
    );
}

#[test]
#[ignore = "needs a graphics driver"]
fn ramp_colours_each_grey() {
    let wanted = [0.0, 0.2, 0.6, 1.0].map(|level| [1.0 - level, 0.0, level]);
    assert_greys("fx.look.ramp { image = image, colors = { '#f00', '#00f' } }", wanted);
    assert_greys("fx.look.ramp { '#f00', '#00f' }, texture = image", wanted);
}

#[test]
#[ignore = "needs a graphics driver"]
fn opacity_is_the_grey_of_an_image() {
    let wanted = [0.0, 0.2, 0.6, 1.0].map(|level| [level; 3]);
    assert_greys("fx.look.opacity(image)", wanted);
    assert_greys("fx.look.opacity(), texture = image", wanted);
    let tinted = "stage { background = '#00f' } sheet({ sprite = 'image.png', pixel = fx.look.opacity() }, { color = '#f00' })";
    assert_light(render_with(&[&[grey(51)]], tinted).at(0.0, 0.0), [0.2, 0.0, 0.8]);
}

#[test]
#[ignore = "needs a graphics driver"]
fn rim_glows_where_a_ball_turns_away() {
    for look in ["mesh = mesh.cube_sphere(64, 0.5)", "sprite = 'disc', shade = true"] {
        let picture = render(&format!(
            "stage {{ camera = {{ position = vec3(0, 0, 10), height = 10 }} }}
            sheet({{ {look}, pixel = fx.look.rim {{ color = '#0f0', power = 2 }} }}, {{ color = '#000' }})"
        ));
        for x in [0.05, 3.05, 4.55] {
            let facing = (1.0 - x * x / 25.0f64).sqrt();
            assert_light(picture.at(x, 0.05), [0.0, (1.0 - facing).powi(2), 0.0]);
        }
    }
}
