//! Which of `p.previous` and `p.from` each emitter keeps.

use std::sync::Arc;

use mlua::{Function, Lua};

use super::host::Host;
use super::raw;
use crate::effect::{Body, EmitterSpec, Hook, Needs};
use crate::syntax::HistoryReads;

pub(super) struct EmitterNeeds {
    /// For each emitter, those of its own hooks.
    reads: Vec<HistoryReads>,
    /// `Realm::needs_revision` when they were last given.
    given_at: Option<u64>,
}

impl EmitterNeeds {
    /// Call it while the host still has the script's declarations.
    pub fn new(lua: &Lua, host: &Host, specs: &[Arc<EmitterSpec>]) -> EmitterNeeds {
        let state = host.state();
        let of_emitter = |spec: &Arc<EmitterSpec>| {
            let entries =
                spec.entries.iter().filter(|entry| entry.hook != Hook::Ease).filter_map(|entry| match entry
                    .body
                {
                    Body::Function(id) => Some(&state.declarations.functions[id.0]),
                    _ => None,
                });
            let pixels = spec.kinds.iter().flat_map(|kind| kind.look.pixels());
            let pixels = pixels.flat_map(|(_, pixel)| &state.pixels[pixel.0]).map(|(function, _)| function);
            let mut reads = HistoryReads::default();
            for function in entries.chain(pixels) {
                reads.include(&reads_of(lua, host, function).unwrap_or_else(HistoryReads::unknown));
            }
            reads
        };
        EmitterNeeds { reads: specs.iter().map(of_emitter).collect(), given_at: None }
    }

    /// Each emitter's needs: at the first call, and after a running script has loaded a module or
    /// made a behaviour that adds to them.
    pub fn changed(&mut self, host: &Host) -> Option<Vec<Needs>> {
        let revision = host.realm.needs_revision();
        if self.given_at.replace(revision) == Some(revision) {
            return None;
        }
        let spelled = host.realm.needs();
        // An `each` may visit any emitter.
        let mut visits = HistoryReads::default();
        for source in host.user_sources() {
            visits.include(
                &source.tree().map_or_else(HistoryReads::unknown, |tree| tree.parameter_uses.reads_of_each()),
            );
        }
        // So may a query.
        let for_visits = if spelled.queries { (*spelled).clone() } else { visits.needs(&spelled) };
        let of_emitter = |reads: &HistoryReads| {
            let mut needs = reads.needs(&spelled);
            needs.include(&for_visits);
            needs
        };
        Some(self.reads.iter().map(of_emitter).collect())
    }
}

/// `None` if its source does not tell.
fn reads_of(lua: &Lua, host: &Host, function: &Function) -> Option<HistoryReads> {
    let code = raw::prototype(lua, function).filter(|code| code.parameters > 0 || !code.variadic)?;
    let source = host.source(&code.chunk)?;
    let tree = source.tree()?;
    let lines = tree.functions.get(code.index)?.lines;
    (lines.0..=lines.1).contains(&code.line).then(|| tree.parameter_uses.reads_of_hook(code.index))
}
