//! Histograms of oriented gradients (Dalal and Triggs, 2005), with scikit-image's conventions:
//! nine unsigned directions, blocks of two by two cells, and L2-Hys.

use anyhow::Result;
use burn::tensor::Device;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use sketchless_core::embedding::{Embedding, similarity};
use sketchless_core::model_input::{InputFormat, ModelInput, PhotoPixels, SketchForm};
use sketchless_core::prepass::FrameFormat;

use super::picture::{Picture, paper_input};
use crate::feature_cache::FeatureCache;
use crate::limits::{SIDES, check_frame, within};
use crate::network::{BoxedEncoders, ByHead, Encoders, ModelConfig};

const DIRECTIONS: usize = 9;
const CELLS_A_BLOCK: usize = 4;
const CEILING: f32 = 0.2;

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct HogConfig {
    /// Photos have the same side.
    pub frame: FrameFormat,
    /// In pixels. It divides the side.
    pub cell_side: usize,
}

pub const PLAIN_HOG: HogConfig = HogConfig {
    frame: FrameFormat::new(128, 1.5),
    cell_side: 16,
};

/// A model with no weights, whose embedding is the descriptor itself.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct PlainHogConfig {
    pub hog: HogConfig,
}

impl ModelConfig for PlainHogConfig {
    fn input(&self) -> InputFormat {
        self.hog.input()
    }

    fn dimensions(&self) -> Vec<usize> {
        vec![self.hog.size()]
    }

    fn ensure_within_limits(&self) -> Result<()> {
        self.hog.ensure_within_limits()
    }

    fn load(&self, _: Vec<u8>, _: &Device, _: &FeatureCache) -> Result<BoxedEncoders> {
        Ok(Box::new(self.hog))
    }
}

impl Encoders for HogConfig {
    fn embed_photos(&self, photos: &[PhotoPixels]) -> Result<ByHead> {
        Ok(vec![self.describe_all(Picture::of_photos(photos))])
    }

    fn embed_inputs(&self, inputs: &[ModelInput]) -> Result<ByHead> {
        Ok(vec![self.describe_all(Picture::of_inputs(inputs))])
    }

    fn weights(&self) -> Result<Vec<u8>> {
        Ok(Vec::new())
    }
}

impl HogConfig {
    pub(super) fn input(&self) -> InputFormat {
        paper_input(self.frame, SketchForm::Picture)
    }

    pub(super) fn ensure_within_limits(&self) -> Result<()> {
        check_frame(self.frame, SIDES)?;
        let (side, cell) = (self.frame.side, self.cell_side);
        within("cell_side", cell, side.div_ceil(32)..=side / 2)?;
        within("side's remainder after cell_side", side % cell, 0..=0)
    }

    pub(super) fn describe_all(&self, pictures: Vec<Picture>) -> Vec<Embedding> {
        pictures.par_iter().map(|&it| self.describe(it)).collect()
    }

    pub fn size(&self) -> usize {
        (self.cells_across() - 1).pow(2) * CELLS_A_BLOCK * DIRECTIONS
    }

    pub fn describe(&self, picture: Picture) -> Embedding {
        let (cells, across) = (self.histograms(picture), self.cells_across());
        let corners = (0..across - 1).flat_map(|y| (0..across - 1).map(move |x| y * across + x));
        corners
            .flat_map(|corner| {
                let block = [0, 1, across, across + 1].map(|offset| cells[corner + offset]);
                let block = normalised(block.concat());
                normalised(block.iter().map(|value| value.min(CEILING)).collect())
            })
            .collect()
    }

    fn cells_across(&self) -> usize {
        self.frame.side / self.cell_side
    }

    fn histograms(&self, picture: Picture) -> Vec<[f32; DIRECTIONS]> {
        let luma = |pixel: [u8; 3]| {
            let [red, green, blue] = pixel.map(f32::from);
            (0.2125 * red + 0.7154 * green + 0.0721 * blue) / 255.0
        };
        let grey: Vec<f32> = picture.pixels().into_iter().map(luma).collect();
        let (side, across) = (self.frame.side, self.cells_across());
        let mut cells = vec![[0.0; DIRECTIONS]; across * across];
        for at in 0..side * side {
            let (x, y) = (at % side, at / side);
            let slope = |position: usize, step: usize| match (1..side - 1).contains(&position) {
                true => grey[at + step] - grey[at - step],
                false => 0.0,
            };
            let (right, down) = (slope(x, 1), slope(y, side));
            // Turning the gradient downward first keeps a level one at exactly 0 degrees.
            let turn = if down < 0.0 { -right } else { right };
            let degrees = if down == 0.0 {
                0.0
            } else {
                down.abs().atan2(turn).to_degrees()
            };
            let direction = (degrees / 180.0 * DIRECTIONS as f32) as usize % DIRECTIONS;
            cells[y / self.cell_side * across + x / self.cell_side][direction] +=
                right.hypot(down) / self.cell_side.pow(2) as f32;
        }
        cells
    }
}

fn normalised(block: Vec<f32>) -> Vec<f32> {
    let length = (similarity(&block, &block) + 1e-10).sqrt();
    block.into_iter().map(|value| value / length).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The expected values are `skimage.feature.hog(picture / 255, 9, (4, 4), (2, 2))` of 0.26.0.
    #[test]
    fn it_gives_scikit_images_values() {
        let first_block = [
            0.0473, 0.0, 0.3442, 0.0, 0.0788, 0.0, 0.0, 0.0, 0.0, 0.1733, 0.3442, 0.3442, 0.0, 0.0,
            0.0, 0.1111, 0.0, 0.0, 0.0, 0.3442, 0.3442, 0.0, 0.2732, 0.0, 0.1067, 0.1005, 0.0,
            0.05, 0.3442, 0.3442, 0.0, 0.0, 0.0, 0.1016, 0.1052, 0.0,
        ];
        let sum_of_each_cell = [
            0.4702, 0.9728, 1.1687, 0.9451, 0.9053, 1.1988, 0.8788, 0.9413, 1.0422, 0.8372, 1.1597,
            0.9027, 0.9539, 1.1101, 1.0585, 0.5891,
        ];
        let grey = |x: usize, y: usize| (3 * x * x + 5 * y * y + 7 * x * y) as u8;
        let shades = (0..144).flat_map(|at| [grey(at % 12, at / 12); 3]);
        let photo = PhotoPixels(shades.collect());
        let hog = HogConfig {
            frame: FrameFormat::new(12, 1.0),
            cell_side: 4,
        };
        let found = hog.describe(Picture::Photo(&photo));
        assert_eq!((found.len(), hog.size()), (144, 144));
        let sums = found.chunks(9).map(|cell| cell.iter().sum::<f32>());
        let values = found.iter().copied().zip(first_block);
        for (found, expected) in values.chain(sums.zip(sum_of_each_cell)) {
            assert!((found - expected).abs() < 1e-4, "{found} for {expected}");
        }
    }
}
