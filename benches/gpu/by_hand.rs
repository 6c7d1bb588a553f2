//! The baselines: a compute shader written for the swirl, and a plain copy. Each waits for its work.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use wgpu::util::{BufferInitDescriptor, DeviceExt};
use wgpu::{BufferUsages as Usage, Device, Queue};

const DT: f32 = 1.0 / 60.0;
/// Each column's range at birth: position, velocity, lifetime and alpha.
const COLUMNS: [[f32; 2]; 8] = [
    [-5.0, 5.0],
    [0.0, 6.0],
    [-5.0, 5.0],
    [-1.0, 1.0],
    [-1.0, 1.0],
    [-1.0, 1.0],
    [1000.0, 2000.0],
    [1.0, 1.0],
];

fn buffer(device: &Device, numbers: &[f32], usage: Usage) -> wgpu::Buffer {
    let (contents, usage) = (bytemuck::cast_slice(numbers), usage | Usage::COPY_DST);
    device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage })
}

fn finish((device, queue): (&Device, &Queue), record: impl FnOnce(&mut wgpu::CommandEncoder)) {
    let mut encoder = device.create_command_encoder(&Default::default());
    record(&mut encoder);
    queue.submit([encoder.finish()]);
    device.poll(wgpu::PollType::wait_indefinitely()).expect("the device works");
}

/// A function that takes a step, and returns the count.
pub fn swirl((device, queue): (&Device, &Queue), count: usize) -> impl FnMut() -> usize {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(0);
    let ranges = COLUMNS.into_iter().flat_map(|range| std::iter::repeat_n(range, count));
    let columns = Vec::from_iter(ranges.map(|[low, high]| random.random_range(low..=high)));
    let buffers = [
        buffer(device, &[0.0; 4], Usage::UNIFORM),
        buffer(device, &columns, Usage::STORAGE),
        buffer(device, &vec![0.0; 1 + count], Usage::STORAGE),
    ];
    let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: None,
        layout: None,
        module: &device.create_shader_module(wgpu::include_wgsl!("by_hand.wgsl")),
        entry_point: None,
        compilation_options: Default::default(),
        cache: None,
    });
    let entries = &[0, 1, 2]
        .map(|at| wgpu::BindGroupEntry { binding: at, resource: buffers[at as usize].as_entire_binding() });
    let (layout, mut age) = (&pipeline.get_bind_group_layout(0), 0.0);
    let group = device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries });
    move || {
        age += DT;
        queue.write_buffer(
            &buffers[0],
            0,
            bytemuck::cast_slice(&[count as u32, f32::to_bits(age), DT.to_bits()]),
        );
        finish((device, queue), |encoder| {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&pipeline);
            pass.set_bind_group(0, &group, &[]);
            pass.dispatch_workgroups(count.div_ceil(256) as u32, 1, 1);
        });
        count
    }
}

/// A function that copies far more than any cache holds, and returns the bytes that it read and wrote.
pub fn copy((device, queue): (&Device, &Queue)) -> impl FnMut() -> usize {
    const NUMBERS: usize = 1 << 26;
    const COPIES: usize = 8;
    let [from, to] = [(); 2].map(|()| buffer(device, &vec![1.0; NUMBERS], Usage::COPY_SRC));
    move || {
        finish((device, queue), |encoder| {
            (0..COPIES).for_each(|_| encoder.copy_buffer_to_buffer(&from, 0, &to, 0, None))
        });
        COPIES * 2 * 4 * NUMBERS
    }
}
