//! A looping GIF. Each frame has a palette of its own, and holds only the pixels that changed.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use color_quant::NeuQuant;
use image::{DynamicImage, RgbaImage};

use super::sink::Sink;
use crate::export::AtomicFile;
use crate::export::atomic::cannot_write;

/// The palette's last index stands for "as in the frame before".
const UNCHANGED: u8 = 255;
const COLORS: usize = UNCHANGED as usize;
/// About how many pixels the palette is learned from.
const TRAINING_PIXELS: usize = 60_000;

type Color = [u8; 4];

pub(super) struct Gif {
    path: PathBuf,
    encoder: gif::Encoder<AtomicFile>,
    fps: f64,
    written: u64,
    previous: Option<RgbaImage>,
}

impl Gif {
    pub fn new(path: &Path, [width, height]: [u32; 2], fps: f64) -> Result<Self> {
        let mut encoder =
            gif::Encoder::new(AtomicFile::create(path)?, width.try_into()?, height.try_into()?, &[])?;
        encoder.set_repeat(gif::Repeat::Infinite)?;
        Ok(Self { path: path.into(), encoder, fps, written: 0, previous: None })
    }
}

impl Sink for Gif {
    fn add(&mut self, _: u64, picture: DynamicImage) -> Result<()> {
        let picture = picture.into_rgba8();
        let pixels = picture.as_chunks::<4>().0;
        let before = self.previous.as_ref().map(|previous| previous.as_chunks::<4>().0);
        let changed =
            |at: usize| Some(pixels[at]).filter(|pixel| before.is_none_or(|before| before[at] != *pixel));
        let (palette, indices) = palette(&(0..pixels.len()).filter_map(changed).collect::<Vec<_>>());
        // A delay is in whole hundredths of a second; rounding each frame's end keeps the pace.
        let hundredths = |frames: u64| (frames as f64 * 100.0 / self.fps).round();
        let frame = gif::Frame {
            width: picture.width().try_into()?,
            height: picture.height().try_into()?,
            delay: (hundredths(self.written + 1) - hundredths(self.written)) as u16,
            dispose: gif::DisposalMethod::Keep,
            transparent: before.map(|_| UNCHANGED),
            palette: Some(palette),
            buffer: (0..pixels.len())
                .map(|at| changed(at).map_or(UNCHANGED, |pixel| indices[&pixel]))
                .collect(),
            ..Default::default()
        };
        self.encoder.write_frame(&frame).with_context(|| cannot_write(&self.path))?;
        self.written += 1;
        self.previous = Some(picture);
        Ok(())
    }

    fn finish(self: Box<Self>) -> Result<()> {
        self.encoder.into_inner().with_context(|| cannot_write(&self.path))?.commit()
    }
}

/// 256 colours as RGB bytes, and each pixel's index among them.
fn palette(pixels: &[Color]) -> (Vec<u8>, HashMap<Color, u8>) {
    /// The commonest colours are kept exactly, so that a background or a flat shape holds still.
    const EXACT: usize = 8;
    let mut counts: HashMap<Color, usize> = HashMap::new();
    pixels.chunk_by(|a, b| a == b).for_each(|run| *counts.entry(run[0]).or_default() += run.len());
    let mut distinct: Vec<Color> = counts.keys().copied().collect();
    distinct.sort_by_cached_key(|color| (std::cmp::Reverse(counts[color]), *color));
    let (exact, rest) = distinct.split_at(if distinct.len() <= COLORS { distinct.len() } else { EXACT });
    let mut colors: Vec<u8> = exact.iter().flat_map(|&[r, g, b, _]| [r, g, b]).collect();
    let mut indices: HashMap<Color, u8> = exact.iter().copied().zip(0..=u8::MAX).collect();
    if !rest.is_empty() {
        // Weighting by the root of the count keeps wide dim halos from crowding out small sparks.
        let weighted = rest.iter().flat_map(|color| std::iter::repeat_n(*color, counts[color].isqrt()));
        let weighted: Vec<Color> = weighted.collect();
        let scattered = (0..TRAINING_PIXELS as u64)
            .map(|n| weighted[(n * 2_654_435_761 % weighted.len() as u64) as usize]);
        let learned = NeuQuant::new(1, COLORS - EXACT, scattered.collect::<Vec<_>>().as_flattened());
        colors.extend(learned.color_map_rgb());
        indices.extend(rest.iter().map(|color| (*color, (EXACT + learned.index_of(color)) as u8)));
    }
    colors.resize(3 * 256, 0);
    (colors, indices)
}

#[cfg(test)]
mod tests {
    use image::{AnimationDecoder, Rgba};

    use super::*;

    #[test]
    fn frames_decode_to_their_pictures_at_the_pace_asked_for() {
        let background = Rgba([10, 13, 22, 255]);
        let pictures: Vec<_> = [0, 8, 8, 16, 24, 32]
            .map(|shift| {
                RgbaImage::from_fn(96, 32, |x, y| match x.checked_sub(shift) {
                    Some(x @ 0..32) => Rgba([4 * x as u8, 4 * y as u8, 200, 255]),
                    _ => background,
                })
            })
            .into();
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.gif");
        let mut gif = Box::new(Gif::new(&path, [96, 32], 30.0).unwrap());
        pictures.iter().for_each(|picture| gif.add(0, picture.clone().into()).unwrap());
        gif.finish().unwrap();

        let decoder = image::codecs::gif::GifDecoder::new(std::io::Cursor::new(std::fs::read(path).unwrap()));
        let frames = decoder.unwrap().into_frames().collect_frames().unwrap();
        let length: std::time::Duration =
            frames.iter().map(|frame| std::time::Duration::from(frame.delay())).sum();
        assert_eq!((frames.len(), length.as_millis()), (6, 200));
        for (frame, picture) in frames.iter().zip(&pictures) {
            for (got, wanted) in frame.buffer().pixels().zip(picture.pixels()) {
                let error = got.0.iter().zip(wanted.0).map(|(a, b)| a.abs_diff(b)).max().unwrap();
                assert!(error <= if *wanted == background { 0 } else { 16 }, "{got:?} for {wanted:?}");
            }
        }
    }
}
