//! Chooses what each `pixel` of a frame is drawn with: its own shader or, until that is built, the last one.

use std::sync::Arc;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use super::builder::{Build, PipelineBuilder};
use crate::effect::Blend;
use crate::error::Fault;
use crate::frame::{DrawnShaders, Frame, PixelMaterial, Surface};
use crate::lock::lock;
use crate::render::gpu::Gpu;
use crate::render::layouts::Layouts;
use crate::render::programs::{Obstacles, Program, Stage};
use crate::runtime::BoundPixel;

/// How long a frame waits for shaders.
#[derive(Clone, Copy)]
pub(in crate::render) enum Patience {
    /// Until all are built, so that the picture never depends on timing.
    Exact,
    /// For this long, and only for those that have no earlier one to be drawn with.
    Brief(Duration),
}

#[derive(Clone)]
pub(in crate::render) struct Active {
    pub bound: Arc<BoundPixel>,
    pipelines: Vec<(Program, wgpu::RenderPipeline)>,
    /// It is drawn only until its successor has been built.
    pub is_outdated: bool,
}

impl Active {
    pub fn pipeline(&self, program: Program) -> Option<&wgpu::RenderPipeline> {
        self.pipelines.iter().find(|own| own.0.stands_in_for(program)).map(|own| &own.1)
    }
}

#[derive(Default)]
pub(in crate::render) struct Slots {
    builder: Option<PipelineBuilder>,
    last: FxHashMap<u64, Active>,
    drawn: DrawnShaders,
    /// For each of the frame's materials; `None` if it cannot be drawn yet.
    pub active: Vec<Option<Active>>,
    pub fault: Option<Fault>,
    pub is_building: bool,
}

fn programs(material: &PixelMaterial, obstacles: Obstacles, stage: Stage) -> Vec<Program> {
    let mesh = |surface| Program::mesh(surface, true, obstacles, stage);
    match (material.features, material.blend) {
        (_, Blend::Distort) if stage.is_hosted => Vec::new(),
        (Some(features), blend) => {
            let blend = if blend == Blend::Add { Blend::Alpha } else { blend };
            vec![Program::Quads { long: true, features, blend, obstacles, stage }]
        }
        (None, Blend::Alpha) => vec![mesh(Surface::Solid), mesh(Surface::Translucent)],
        (None, Blend::Add) => vec![mesh(Surface::Translucent)],
        (None, blend) => vec![mesh(Surface::Overlay(blend))],
    }
}

impl Slots {
    /// How many pipelines have been asked of the driver.
    pub fn builds(&self) -> usize {
        self.builder.as_ref().map_or(0, |builder| builder.count)
    }

    pub fn choose(
        &mut self,
        (gpu, layouts): (&Gpu, &Layouts),
        frame: &Frame,
        (obstacles, stage): (Obstacles, Stage),
        patience: Patience,
    ) {
        frame.pixels.drawn.get_or_init(|| self.drawn.clone());
        let (began, last) = (Instant::now(), std::mem::take(&mut self.last));
        (self.active, self.fault, self.is_building) = (Vec::new(), None, false);
        for material in &frame.pixels.materials {
            let programs = programs(material, obstacles, stage);
            let earlier = last
                .get(&material.slot)
                .filter(|last| programs.iter().all(|&program| last.pipeline(program).is_some()));
            let until = match patience {
                Patience::Exact if material.is_empty => {
                    self.active.push(None);
                    continue;
                }
                Patience::Exact => None,
                Patience::Brief(time) if earlier.is_none() && !material.is_empty => Some(began + time),
                Patience::Brief(_) => Some(began),
            };
            let builder = self.builder.get_or_insert_with(|| PipelineBuilder::new(gpu, layouts));
            let (bound, mut pipelines) = (material.bound.clone(), Vec::new());
            for &program in &programs {
                match builder.get(&bound.binding.shader, program, until) {
                    Build::Ready(pipeline) => pipelines.push((program, pipeline)),
                    Build::Refused(cause) => self.fault = Some(bound.refusal().noting(cause)),
                    Build::Pending => self.is_building = true,
                }
            }
            let active = match earlier {
                _ if pipelines.len() == programs.len() => {
                    Some(Active { bound, pipelines, is_outdated: false })
                }
                Some(earlier) if earlier.bound.binding.shader.id == bound.binding.shader.id => {
                    Some(Active { bound, is_outdated: false, ..earlier.clone() })
                }
                earlier => earlier.map(|earlier| Active { is_outdated: true, ..earlier.clone() }),
            };
            self.last.extend(active.clone().map(|active| (material.slot, active)));
            self.active.push(active);
        }
        *lock(&self.drawn) =
            self.last.iter().map(|(&slot, active)| (slot, active.bound.binding.shader.clone())).collect();
        self.builder.iter_mut().for_each(PipelineBuilder::forget_dropped);
    }
}
