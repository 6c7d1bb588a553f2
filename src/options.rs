//! How an effect is run.

use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

use crate::limits::Limits;
use crate::math::simd::Level;

/// A line that an effect has for its user.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Message {
    /// The script called `print`.
    Print(String),
    /// Births were skipped, particles removed or a hook left unused; the effect runs on.
    Warning(String),
}

impl Message {
    pub(crate) fn write_to_stderr(&self) {
        // A closed standard error is no reason to stop an effect.
        let _ = match self {
            Message::Print(text) => writeln!(std::io::stderr(), "{text}"),
            Message::Warning(text) => writeln!(std::io::stderr(), "warning: {text}"),
        };
    }
}

/// How an effect is run. Start from `Options::default()` and set fields.
#[derive(Clone)]
#[non_exhaustive]
pub struct Options {
    /// The seed of every random number.
    pub seed: u64,
    /// Steps a second, from 1 to 10,000, in place of the script's own.
    pub hz: Option<f64>,
    /// Threads for a step; `None` uses every core. The results are the same at any count.
    pub threads: Option<usize>,
    /// Interpret every Lua hook rather than compiling it.
    pub interpret: bool,
    /// Turn compiled hooks into machine code, where the system allows. Without it they run on the tape, more
    /// slowly and with the same results.
    pub jit: bool,
    /// Run each emitter that can on the GPU, or none, whatever the script's `fx.scene { gpu = ... }` says. With no
    /// graphics device the CPU runs them all, with a warning.
    pub gpu: Option<bool>,
    /// The graphics adapter to simulate on: its number in the list that `ennead adapters` prints, or a part of its
    /// name. `None` takes the fastest.
    pub adapter: Option<String>,
    /// Keep each particle's position before the step, for drawing between steps.
    pub keep_previous: bool,
    /// Record input, events and changes of parameters, so that `seek` can replay them. Without it `seek`
    /// only steps forward, and a reload in `replay` mode runs from 0 with the present parameters and poses.
    pub history: bool,
    /// Let `reload_if_saved` watch for saves. Without it that call does nothing, and starts no thread.
    pub watch: bool,
    /// Bounds on what the script may use.
    pub limits: Limits,
    /// Read no module, model or image from outside the main script's folder and those in `allow`,
    /// after following links. It is for other people's scripts.
    pub confine: bool,
    /// Further folders that `fx.data`, or a confined script, may read.
    pub allow: Vec<PathBuf>,
    /// Receives `print` output and warnings. The default writes them to standard error.
    pub on_message: Arc<dyn Fn(Message) + Send + Sync>,
    /// With `keep_previous`, pools of up to this many also keep how their particles looked before the step.
    pub(crate) most_blended: usize,
    /// The seconds of a seamless loop. There is no prewarm, and after them the script starts nothing more.
    pub(crate) lap: Option<f64>,
    /// The vector instructions for passes, in place of the widest.
    pub(crate) level: Option<Level>,
    /// Even a pass with little to do gets machine code at its first run.
    pub(crate) jit_at_once: bool,
    /// Small emitters with the same programs share their pools.
    pub(crate) sharing: bool,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            seed: 0,
            hz: None,
            threads: None,
            interpret: false,
            jit: true,
            gpu: None,
            adapter: None,
            keep_previous: false,
            history: true,
            watch: true,
            limits: Limits::default(),
            confine: false,
            allow: Vec::new(),
            on_message: Arc::new(|message| message.write_to_stderr()),
            most_blended: 100_000,
            lap: None,
            level: None,
            jit_at_once: false,
            sharing: true,
        }
    }
}

impl Options {
    /// Runs every pass as machine code from the start. It is for tests, and no part of the API.
    #[doc(hidden)]
    pub fn jit_at_once(&mut self) {
        self.jit_at_once = true;
    }

    /// Keeps each emitter in pools of its own. It is for tests and benchmarks, and no part of the API.
    #[doc(hidden)]
    pub fn share_no_pools(&mut self) {
        self.sharing = false;
    }

    /// Runs passes with nothing wider than AVX2. It is for tests and benchmarks, and no part of the API.
    #[doc(hidden)]
    pub fn hold_to_avx2(&mut self) {
        self.level = Some(Level::widest_up_to_avx2());
    }
}
