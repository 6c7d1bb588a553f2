//! Warnings of what is almost surely a mistake, although the script runs. They come from the source
//! and the declarations, so they are the same whether a hook is compiled or interpreted.

mod arity;
mod lints;
mod over_life;

use std::sync::Arc;

use mlua::Lua;

pub(super) use self::over_life::install;
use super::host::Host;
use crate::effect::EmitterSpec;
use crate::error::{Fault, Result};

/// Call it once the top level has run.
pub(super) fn warn_of_mistakes(lua: &Lua, host: &Host, emitters: &[Arc<EmitterSpec>]) -> Result<()> {
    let sources = host.user_sources();
    for source in &sources {
        for (line, lint) in source.tree().into_iter().flat_map(|tree| &tree.lints) {
            host.warn(|| {
                Some(Fault::script(lints::judge(host, source, lint)?).at(&source.name, Some(*line)))
            });
        }
    }
    emitters.iter().try_for_each(|emitter| over_life::warn_of_zero_starts(lua, host, &sources, emitter))
}
