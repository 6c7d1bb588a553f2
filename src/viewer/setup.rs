//! How the viewer is to run.

use crate::error::Fault;
use crate::live::Osc;

/// What the command line asks for, of every script that is opened.
#[derive(Clone)]
pub(crate) struct Setup {
    pub keeps_full_quality: bool,
    /// Nobody is there to tune it, or to mend it.
    pub is_show: bool,
    pub size: Option<[u32; 2]>,
    pub osc: Option<Osc>,
    /// It also hears of each fault.
    pub report: fn(&Fault),
}
