//! The shipped effects draw, and no `pixel` of theirs fails or warns.

use crate::common::Folder;
use crate::picture::Picture;

#[test]
#[ignore = "needs a graphics driver"]
fn the_effects_with_pixels_draw_cleanly() {
    for name in [
        "campfire",
        "fireworks",
        "rain",
        "cloth",
        "slash",
        "explosion",
        "lightning",
        "portal",
        "pixel_hit",
        "plexus",
        "ink",
        "pulse",
    ] {
        let folder = Folder::empty();
        let outcome = folder
            .run(&["render", name, "--time", "2.4", "--sheet", "4x1", "--size", "64x36", "--out", "a.png"])
            .success();
        let picture = Picture::open(&folder, "a.png").0;
        let colors: std::collections::HashSet<_> = picture.pixels().collect();
        assert!(
            outcome.stderr.is_empty() && colors.len() > 15,
            "{name}: {} colours; {}",
            colors.len(),
            outcome.stderr
        );
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn the_portal_has_no_seam() {
    let folder = Folder::empty();
    folder
        .run(&[
            "render", "portal", "--time", "2", "--loop", "--fps", "20", "--size", "64x64", "--out", "%d.png",
        ])
        .success();
    let change = |frames: [u32; 2]| {
        let [a, b] = frames.map(|frame| Picture::open(&folder, &format!("{frame}.png")).0);
        a.iter().zip(b.iter()).map(|(a, b)| f64::from(a.abs_diff(*b))).sum::<f64>()
    };
    let usual = (1..40).map(|frame| change([frame, frame + 1])).sum::<f64>() / 39.0;
    assert!((change([40, 1]) / usual - 1.0).abs() < 0.2, "{} against {usual}", change([40, 1]));
}
