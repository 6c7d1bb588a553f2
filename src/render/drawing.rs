//! What every draw of meshes and quads in one picture needs.

use super::gpu::Gpu;
use super::pipelines::Pipelines;
use super::pixels::Slots;
use super::programs::{Obstacles, Program, Stage};

pub(super) struct Drawing<'a> {
    pub gpu: &'a Gpu,
    pub pipelines: &'a mut Pipelines,
    pub scene: &'a wgpu::BindGroup,
    pub slots: &'a Slots,
    /// Where the words of each of the frame's pixels start.
    pub offsets: &'a [u32],
    pub obstacles: Obstacles,
    pub stage: Stage,
}

impl Drawing<'_> {
    /// Sets the pipeline and the scene. Returns false if a `pixel` has nothing to be drawn with yet.
    pub fn begin(&mut self, pass: &mut wgpu::RenderPass, program: Program, pixel: Option<usize>) -> bool {
        let pipeline = match pixel {
            Some(pixel) => self.slots.active[pixel].as_ref().and_then(|active| active.pipeline(program)),
            None => Some(self.pipelines.get(self.gpu, program)),
        };
        let Some(pipeline) = pipeline else { return false };
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, self.scene, &[pixel.map_or(0, |pixel| self.offsets[pixel])]);
        true
    }

    /// Runs a pass over the whole of its target, which reads the scene and `inputs`.
    pub fn fill(&mut self, pass: &mut wgpu::RenderPass, program: Program, inputs: &wgpu::BindGroup) {
        self.begin(pass, program, None);
        pass.set_bind_group(1, inputs, &[]);
        pass.draw(0..3, 0..1);
    }
}
