//! The schedules of B1 and SLFIR.

use sketchless_core::prepass::FrameFormat;

use crate::recipe::Recipe;

#[derive(Debug, Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Preset {
    /// As published, which needs a GPU
    Paper,
    /// Smaller pictures, fewer epochs and frames, and one backbone for five dimensions
    Reduced,
}

pub struct Settings {
    pub frame: FrameFormat,
    pub dimensions: &'static [usize],
    /// The epochs and the batch size of the first stage and of the second.
    pub epochs: [usize; 2],
    pub batches: [usize; 2],
    /// Whether a sketch and its photo are cropped alike in the first stage, which learns sooner.
    pub shares_crop: bool,
    /// The Bi-LSTM sees one in this many of an episode's frames, and the latest frame.
    pub stride: usize,
    /// How many crops of each pair have their features kept for the second stage.
    pub views: usize,
}

impl Preset {
    pub(crate) fn settings(self) -> Settings {
        match self {
            Self::Paper => Settings {
                frame: FrameFormat {
                    side: 299,
                    line_width: 2.4,
                },
                dimensions: &[16],
                epochs: [200, 300],
                batches: [64, 32],
                shares_crop: false,
                stride: 1,
                views: 2,
            },
            Self::Reduced => Settings {
                frame: FrameFormat {
                    side: 107,
                    line_width: 1.0,
                },
                dimensions: &[8, 16, 32, 64, 128],
                epochs: [40, 60],
                batches: [32, 32],
                shares_crop: true,
                stride: 7,
                views: 4,
            },
        }
    }

    /// The paper keeps its rates constant. A short run gains from letting them fall.
    pub(crate) fn learning_rate_at(self, recipe: &Recipe, step: usize) -> f64 {
        match self {
            Self::Paper => recipe.learning_rate,
            Self::Reduced => recipe.learning_rate_at(step),
        }
    }
}
