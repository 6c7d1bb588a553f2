// The swirl's step for one burst, as a programmer would write it. Each column is `count` numbers.
struct Step { count: u32, age: f32, dt: f32 }

@group(0) @binding(0) var<uniform> given: Step;
var<private> now: Step;
@group(0) @binding(1) var<storage, read_write> columns: array<f32>;
// How many have ended, and then their rows.
@group(0) @binding(2) var<storage, read_write> ended: array<atomic<u32>>;

fn load(column: u32, row: u32) -> vec3f {
    let at = column * now.count + row;
    return vec3f(columns[at], columns[at + now.count], columns[at + 2u * now.count]);
}

fn store(column: u32, row: u32, value: vec3f) {
    let at = column * now.count + row;
    columns[at] = value.x;
    columns[at + now.count] = value.y;
    columns[at + 2u * now.count] = value.z;
}

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let row = id.x;
    // Some drivers read uniforms more slowly after the branch.
    now = given;
    if row >= now.count { return; }
    var velocity = load(3u, row);
    let position = load(0u, row) + velocity * now.dt;
    let toward = vec3f(0.0, 3.0, 0.0) - position;
    let distance = length(toward) + 0.1;
    let pull = toward * (20.0 / (distance * distance * distance));
    let around = vec3f(toward.z, 0.0, -toward.x) * (2.0 / distance);
    velocity = (velocity + (pull + around) * now.dt) * (1.0 - 0.3 * now.dt);
    velocity.y *= select(1.0, -0.5, position.y < 0.0 && velocity.y < 0.0);
    let lifetime = columns[6u * now.count + row];
    store(0u, row, position);
    store(3u, row, velocity);
    columns[7u * now.count + row] = 1.0 - now.age / lifetime;
    if now.age >= lifetime { atomicStore(&ended[1u + atomicAdd(&ended[0], 1u)], row); }
}
