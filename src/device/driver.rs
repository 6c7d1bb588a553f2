//! What a graphics device must offer. Commands take effect in the order in which they are given, by any thread.

use std::any::Any;
use std::ops::Range;
use std::sync::Arc;

/// It may be given out again once it is dropped, since later commands run later.
pub(crate) type Buffer = Arc<dyn Any + Send + Sync>;
pub(crate) type Pipeline = Arc<dyn Any + Send + Sync>;

/// The most words that one dispatch is given.
pub(super) const UNIFORM_WORDS: usize = 4096;

/// Sizes and places are in words. After a failure, commands do nothing and reads give zeros.
pub(super) trait Driver: Send + Sync {
    fn name(&self) -> &str;
    fn failure(&self) -> Option<&str>;
    /// Of one buffer.
    fn most_words(&self) -> usize;

    /// It holds whatever it last held. `None` if there is no memory for it.
    fn buffer(&self, words: usize) -> Option<Buffer>;
    fn clear(&self, buffer: &Buffer, words: usize);
    fn write(&self, buffer: &Buffer, at: usize, words: &[u32]);
    fn copy(&self, from: &Buffer, words: Range<usize>, to: &Buffer, at: usize);
    /// Waits for all earlier commands.
    fn read(&self, buffer: &Buffer, words: Range<usize>) -> Vec<u32>;

    /// Binding 0 is the uniforms. A buffer follows for each of `written`, which says whether the shader may change it.
    fn pipeline(&self, source: &str, written: &[bool]) -> Result<Pipeline, String>;
    fn dispatch(&self, pipeline: &Pipeline, uniforms: &[u32], buffers: &[Buffer], groups: [u32; 3]);

    /// Starts on the commands so far.
    fn submit(&self);
    fn wait(&self);
}
