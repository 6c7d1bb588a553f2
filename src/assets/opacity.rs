//! Picks a picture's pixels as often as they are opaque, with no tries that miss.

/// Pixels for each running total: one line of the cache.
const BLOCK: usize = 16;

/// The sum of alpha up to the end of each block of pixels.
#[derive(Debug)]
pub(super) struct OpacityTable(pub Vec<u64>);

fn alpha(pixel: &u32) -> u64 {
    pixel.to_ne_bytes()[3].into()
}

impl OpacityTable {
    pub fn bytes_for(pixels: usize) -> usize {
        pixels.div_ceil(BLOCK) * size_of::<u64>()
    }

    pub fn new(pixels: &[u32]) -> Self {
        let mut total = 0;
        let running = pixels.chunks(BLOCK).map(|block| {
            total += block.iter().map(alpha).sum::<u64>();
            total
        });
        Self(running.collect())
    }

    pub fn total(&self) -> u64 {
        self.0.last().copied().unwrap_or(0)
    }

    /// The pixel that lies `share` of the way through all the alpha, if there is any.
    pub fn pick(&self, pixels: &[u32], share: f64) -> Option<usize> {
        let wanted = ((share * self.total() as f64) as u64).min(self.total().checked_sub(1)?);
        let block = self.0.partition_point(|&sum| sum <= wanted);
        let mut sum = block.checked_sub(1).map_or(0, |before| self.0[before]);
        let passed = pixels[block * BLOCK..].iter().take(BLOCK).filter(|pixel| {
            sum += alpha(pixel);
            sum <= wanted
        });
        Some(block * BLOCK + passed.count())
    }
}
