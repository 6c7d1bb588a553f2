// For a look with no `pixel`.

const PIXEL = false;

fn run_pixel(f: Fragment, row: u32, is_seen: bool) -> vec4f {
    return vec4f(f.color, f.alpha);
}
