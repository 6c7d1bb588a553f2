//! A script's `pixel`s. Nothing is kept for them until one is asked for.

use std::cell::RefCell;
use std::sync::Arc;

use mlua::Lua;

use super::host::Host;
use super::programs::{Compiler, PixelState, Pixels, Surroundings};
use super::state::PartialLook;
use crate::effect::{Description, EmitterSpec, Object, PixelId, PixelOwner, Place};
use crate::error::Result;
use crate::sim::{Clock, Controls, InitialBirths};

pub(super) struct ScriptPixels {
    compiler: Compiler,
    specs: Vec<Arc<EmitterSpec>>,
    pixels: RefCell<Option<Box<Pixels>>>,
}

/// Every `pixel` that something is drawn with.
pub(crate) fn pixel_uses(specs: &[Arc<EmitterSpec>], objects: &[Object]) -> Vec<(PixelId, PixelOwner)> {
    let kinds = specs.iter().enumerate().flat_map(|(emitter, spec)| {
        spec.kinds.iter().enumerate().map(move |(kind, own)| (&own.look, PixelOwner::Kind { emitter, kind }))
    });
    let objects = objects.iter().enumerate().map(|(at, object)| (&*object.look, PixelOwner::Object(at)));
    let mut uses: Vec<_> = kinds
        .chain(objects)
        .flat_map(|(look, owner)| look.pixels().map(move |(_, pixel)| (pixel, owner)))
        .collect();
    uses.dedup();
    uses
}

impl ScriptPixels {
    pub fn new(compiler: &Compiler, specs: &[Arc<EmitterSpec>]) -> Self {
        ScriptPixels { compiler: compiler.clone(), specs: specs.to_vec(), pixels: RefCell::default() }
    }

    pub fn state(
        &self,
        lua: &Lua,
        (pixel, owner): (PixelId, PixelOwner),
        around: Surroundings<'_>,
    ) -> PixelState {
        let mut pixels = self.pixels.borrow_mut();
        let pixels = pixels.get_or_insert_with(|| {
            let (host, look) = (around.host, PartialLook::default());
            let place = Place { file: host.files.main_path().display().to_string().into(), line: 1 };
            let object = EmitterSpec::inert("object", place, host.key, look.over(&look));
            Box::new(Pixels::new(lua, &self.specs, &self.compiler, object, around))
        });
        around.host.enter(|| pixels.state(pixel, owner, around))
    }

    /// Compiles them all as the top level has left things, so that one that cannot be is an error of the load.
    pub fn check(&self, lua: &Lua, host: &Host, description: &Description, time: f64) -> Result<()> {
        let uses = pixel_uses(&self.specs, &host.state().objects);
        if uses.is_empty() {
            return Ok(());
        }
        let now = Clock::new(description.scene.hz, time).now();
        let births = InitialBirths::new(&host.options.limits, &host.budget);
        let mut controls = Controls::new(&self.specs, births, now, &host.budget);
        controls.grids = std::mem::take(&mut host.state().grids);
        let checked = uses.into_iter().try_for_each(|used| {
            host.deadline().check()?;
            self.state(lua, used, Surroundings { host, controls: &controls, now }).fault.map_or(Ok(()), Err)
        });
        host.state().grids = std::mem::take(&mut controls.grids);
        // The world that follows has its own emitters and grids to read.
        host.note_change();
        checked
    }
}
