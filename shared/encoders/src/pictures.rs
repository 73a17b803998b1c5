//! Pictures as the default model's encoders take them.

use sketchless_core::model_input::PhotoPixels;
use sketchless_core::prepass;
use sketchless_core::prepass::Frame;

pub const PHOTO_CHANNELS: usize = 3;

/// Square pictures by row, then column, then channel.
#[derive(Clone)]
pub struct Pictures {
    pub values: Vec<f32>,
    pub side: usize,
    pub channels: usize,
}

impl Pictures {
    pub fn of_frames<'a>(frames: impl IntoIterator<Item = &'a Frame>, side: usize) -> Self {
        let mut values = Vec::new();
        for Frame(ink) in frames {
            let (placed, fitted) = ink.split_at(side * side);
            let pixels = placed.iter().zip(fitted).flat_map(|(&a, &b)| [a, b]);
            values.extend(pixels.map(|ink| f32::from(ink) / 255.0));
        }
        Self {
            values,
            side,
            channels: prepass::CHANNELS,
        }
    }

    pub fn of_photos<'a>(photos: impl IntoIterator<Item = &'a PhotoPixels>, side: usize) -> Self {
        let mut values = Vec::new();
        for PhotoPixels(shades) in photos {
            let shades = &shades[..PHOTO_CHANNELS * side * side];
            values.extend(shades.iter().map(|&shade| f32::from(shade) / 127.5 - 1.0));
        }
        Self {
            values,
            side,
            channels: PHOTO_CHANNELS,
        }
    }

    /// The pictures, and then their mirror images.
    pub fn with_mirrored(mut self) -> Self {
        let mut mirrored = self.values.clone();
        for row in mirrored.chunks_mut(self.side * self.channels) {
            row.reverse();
            row.chunks_mut(self.channels).for_each(<[f32]>::reverse);
        }
        self.values.extend(mirrored);
        self
    }
}
