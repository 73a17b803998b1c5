//! The schedules of B1 and SLFIR.

use sketchless_shared::prepass::FrameFormat;

use super::Job;
use super::recipe::Recipe;
use crate::terminal::spelled;

const LEARNING_RATE: f64 = 5e-4;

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
    pub first: Stage,
    pub second: Stage,
    /// Whether a sketch and its photo are cropped alike in the first stage, which learns sooner.
    pub shares_crop: bool,
    /// The Bi-LSTM sees every such frame of an episode, and the present one.
    pub stride: usize,
    /// How many crops of each pair have their features kept for the second stage.
    pub views: usize,
}

#[derive(Clone, Copy)]
pub struct Stage {
    epochs: usize,
    batch: usize,
}

impl Preset {
    pub(super) fn settings(self) -> Settings {
        match self {
            Self::Paper => Settings {
                frame: FrameFormat {
                    side: 299,
                    line_width: 2.4,
                },
                dimensions: &[16],
                first: Stage {
                    epochs: 200,
                    batch: 64,
                },
                second: Stage {
                    epochs: 300,
                    batch: 32,
                },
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
                first: Stage {
                    epochs: 40,
                    batch: 32,
                },
                second: Stage {
                    epochs: 60,
                    batch: 32,
                },
                shares_crop: true,
                stride: 7,
                views: 4,
            },
        }
    }

    /// The paper keeps its rates constant. A short run gains from letting them fall.
    pub(super) fn learning_rate_at(self, recipe: &Recipe, step: usize) -> f64 {
        match self {
            Self::Paper => recipe.learning_rate,
            Self::Reduced => recipe.learning_rate_at(step),
        }
    }
}

impl Stage {
    /// With the name of the schedule, which says whether the user changed it.
    pub fn recipe(self, job: &Job, photos: usize) -> (Recipe, String) {
        let recipe = |batch: usize| Recipe {
            steps: self.epochs * photos.div_ceil(batch),
            batch,
            learning_rate: LEARNING_RATE,
            seed: job.seed,
        };
        let chosen = job
            .overrides
            .apply(recipe(job.overrides.batch.unwrap_or(self.batch)));
        let shares_backbone = job.preset == Preset::Paper && job.dimensions.len() > 1;
        let remark = if chosen == recipe(self.batch) && !shares_backbone {
            ""
        } else {
            ", altered"
        };
        (chosen, spelled(&job.preset) + remark)
    }
}
