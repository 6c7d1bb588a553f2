//! What the device packs and sorts is drawn as what the CPU does.

use ennead::{DrawProbe, gpu_traffic};

use crate::harness::{FEW_BYTES, on_gpu, take_steps};
use crate::picture::{render_in, staged};

/// Each is an emitter's look, and whether its particles are drawn without being read back.
const LOOKS: [(&str, bool); 10] = [
    ("blend = 'add'", true),
    ("sprite = 'smoke', stretch = 0.2", true),
    ("sprite = 'spark', align = 'heading', space = 'local', rotation = quat.euler(0.3, 0.2, 1)", true),
    ("kinds = { fx.kind { name = 'a', blend = 'multiply' }, fx.kind { name = 'b', sprite = 'disc' } }", true),
    ("pixel = function(p) return vec3(p.age, p.size, p.id % 2), 0.5 end", true),
    ("mesh = mesh.cube_sphere(2, 0.5), align = 'heading'", true),
    ("trail = { seconds = 0.3, width = 0.1 }", true),
    ("trail = { seconds = 0.3, width = { 0.1, 0.3, 0 }, color = { '#f80', '#08f' } }", true),
    ("ribbon = {}", false),
    ("links = { within = 0.6 }", false),
];

fn script(look: &str, rate: usize) -> String {
    format!(
        "fx.emitter {{ rate = {rate}, {look},
           init = {{ lifetime = {{ 0.2, 0.6 }}, size = {{ 0.2, 0.6 }}, color = {{ '#f40', '#4cf' }}, alpha = {{ 0.5, 1.5 }},
             roll = {{ -3, 3 }}, shape.sphere {{ radius = 1, speed = 7 }} }},
           target = {{ size = 0.1 }}, process = force.gravity(12) }}"
    )
}

#[test]
#[ignore = "needs a graphics driver"]
fn every_look_is_the_same_from_either_side() {
    for (look, _) in LOOKS {
        // The second emitter stays on the CPU, and is sorted among the first.
        let folder = staged(&format!(
            "{} one({{ process = function(p) local _ = string.rep('a', p.id) .. p.id end }}, {{ size = 4, alpha = 0.7 }})",
            script(look, 600)
        ));
        let [cpu, gpu] = ["--gpu=false", "--gpu"].map(|flag| render_in(&folder, &["--time", "0.508", flag]));
        assert!(cpu.misplaced_in(&gpu) < 0.005, "{look}: {}", cpu.misplaced_in(&gpu));
    }
}

#[test]
#[ignore = "needs a graphics driver"]
fn drawing_reads_back_only_ribbons_and_links() {
    let mut probe = DrawProbe::new().unwrap();
    // Where two materials mingle, the ends of their draws are read back.
    for (look, stays) in LOOKS.into_iter().filter(|(look, _)| !look.contains("kinds")) {
        let mut effect = on_gpu(&script(look, 12_000));
        take_steps(&mut effect, 15);
        let before = gpu_traffic();
        probe.capture(&effect);
        probe.draw().unwrap();
        let traffic = gpu_traffic() - before;
        assert_eq!(traffic.read + traffic.sent < 2 * FEW_BYTES, stays, "{look}: {traffic:?}");
    }
}
