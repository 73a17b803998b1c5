//! A picture of a drawing, as the papers' models and the episode generator take it.

use std::path::Path;

use anyhow::{Context, Result};
use image::imageops::{self, FilterType};
use image::{GrayImage, Luma, RgbImage};
use sketchless_core::drawing::Drawing;
use sketchless_core::prepass::{Frame, FrameFormat, rasterise};
use sketchless_faces::centred;
use sketchless_lines::tracing;

use crate::photo;

/// The side of a [`Page`].
pub const SIDE: u32 = 256;
const PEN_WIDTH: f32 = 2.0;

/// Grey lines on white, centred in a square.
#[derive(Debug, Clone, PartialEq)]
pub struct Page(pub GrayImage);

/// A page that is known not to be blank, with the strokes traced from it.
#[derive(Clone)]
pub struct Sketch {
    pub page: Page,
    pub traced: Drawing,
}

impl Sketch {
    pub fn of(picture: &RgbImage) -> Result<Self> {
        Ok(Self {
            traced: tracing::trace_sketch(picture)?,
            page: Page::of(picture).whitened(),
        })
    }

    pub fn load(path: &Path) -> Result<Self> {
        photo::load(path)
            .and_then(|picture| Self::of(&picture))
            .with_context(|| format!("cannot use the sketch {}", path.display()))
    }
}

impl Page {
    /// The margins take the shade of the paper.
    pub fn of(picture: &RgbImage) -> Self {
        let grey = imageops::grayscale(picture);
        let paper = Luma([paper_shade(&grey)]);
        Self(centred(&grey, SIDE, paper))
    }

    pub fn inked(drawing: &Drawing) -> Self {
        let Frame(ink) = rasterise(drawing, FrameFormat::new(SIDE as usize, PEN_WIDTH));
        Self(GrayImage::from_fn(SIDE, SIDE, |x, y| {
            Luma([255 - ink[(y * SIDE + x) as usize]])
        }))
    }

    fn whitened(mut self) -> Self {
        let gain = 255.0 / f32::from(paper_shade(&self.0).max(1));
        for shade in self.0.iter_mut() {
            *shade = (f32::from(*shade) * gain).round() as u8;
        }
        self
    }

    /// Fills the first channel only, which is all that the papers' models read.
    pub fn frame(&self, format: FrameFormat) -> Frame {
        let side = format.side as u32;
        let shades = imageops::resize(&self.0, side, side, FilterType::Triangle);
        let mut ink: Vec<u8> = shades.iter().map(|shade| 255 - shade).collect();
        ink.resize(format.byte_count(), 0);
        Frame(ink)
    }

    /// A blank page gives a drawing with no strokes.
    pub fn traced(&self) -> Drawing {
        tracing::trace_lines(&self.0).unwrap_or_default()
    }
}

/// Even a heavily shaded sketch leaves a quarter of its paper bare.
pub fn paper_shade(picture: &GrayImage) -> u8 {
    let mut shades = picture.to_vec();
    let place = shades.len() * 3 / 4;
    *shades.select_nth_unstable(place).1
}
