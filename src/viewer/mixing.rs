//! Which emitters are in the picture. The rest go on running.

/// The names of emitters.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Mix {
    /// If there are any, nothing else is drawn.
    pub soloed: Vec<String>,
    pub muted: Vec<String>,
}

impl Mix {
    pub fn is_whole(&self) -> bool {
        self.soloed.is_empty() && self.muted.is_empty()
    }

    pub fn selection(&self, fraction: f32) -> crate::frame::Selection<'_> {
        crate::frame::Selection { fraction, only: &self.soloed, except: &self.muted }
    }
}
