//! PNG and OpenEXR files: one picture, a numbered sequence, or a sheet.

use std::io::{Cursor, Write};
use std::path::Path;

use anyhow::Result;
use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{DynamicImage, GenericImage, ImageFormat, RgbaImage};

use super::sink::Sink;
use crate::export::{AtomicFile, NumberedPath};

/// Floats go to OpenEXR, and bytes to PNG.
fn write(file: AtomicFile, picture: DynamicImage, transparent: bool) -> Result<()> {
    file.finish_with(|file| {
        if picture.as_rgba32f().is_some() {
            let (picture, mut bytes) =
                (if transparent { picture } else { picture.into_rgb32f().into() }, Cursor::new(Vec::new()));
            picture.write_to(&mut bytes, ImageFormat::OpenExr)?;
            return Ok(file.write_all(bytes.get_ref())?);
        }
        let picture = if transparent { picture } else { picture.into_rgb8().into() };
        let encoder = PngEncoder::new_with_quality(file, CompressionType::Default, FilterType::Adaptive);
        Ok(picture.write_with_encoder(encoder)?)
    })
}

pub(super) struct Still {
    file: Option<AtomicFile>,
    transparent: bool,
}

impl Still {
    pub fn new(path: &Path, transparent: bool) -> Result<Self> {
        Ok(Self { file: Some(AtomicFile::create(path)?), transparent })
    }
}

impl Sink for Still {
    fn add(&mut self, _: u64, picture: DynamicImage) -> Result<()> {
        self.file.take().map_or(Ok(()), |file| write(file, picture, self.transparent))
    }

    fn finish(self: Box<Self>) -> Result<()> {
        Ok(())
    }
}

pub(super) struct Sequence {
    paths: NumberedPath,
    transparent: bool,
}

impl Sequence {
    pub fn new(paths: NumberedPath, first: u64, transparent: bool) -> Result<Self> {
        AtomicFile::create(&paths.nth(first))?;
        Ok(Self { paths, transparent })
    }
}

impl Sink for Sequence {
    fn add(&mut self, number: u64, picture: DynamicImage) -> Result<()> {
        write(AtomicFile::create(&self.paths.nth(number))?, picture, self.transparent)
    }

    fn finish(self: Box<Self>) -> Result<()> {
        Ok(())
    }
}

/// Filled row by row from the top left, as a flipbook is read.
pub(super) struct Sheet {
    file: AtomicFile,
    sheet: RgbaImage,
    columns: u32,
    filled: u32,
    transparent: bool,
}

impl Sheet {
    pub fn new(
        path: &Path,
        [columns, rows]: [u32; 2],
        [width, height]: [u32; 2],
        transparent: bool,
    ) -> Result<Self> {
        let file = AtomicFile::create(path)?;
        Ok(Self {
            file,
            sheet: RgbaImage::new(columns * width, rows * height),
            columns,
            filled: 0,
            transparent,
        })
    }
}

impl Sink for Sheet {
    fn add(&mut self, _: u64, picture: DynamicImage) -> Result<()> {
        let (column, row) = (self.filled % self.columns, self.filled / self.columns);
        self.filled += 1;
        Ok(self.sheet.copy_from(&picture, column * picture.width(), row * picture.height())?)
    }

    fn finish(self: Box<Self>) -> Result<()> {
        write(self.file, self.sheet.into(), self.transparent)
    }
}
