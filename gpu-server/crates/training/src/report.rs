//! What `model.json` records of a run.

use std::fmt;

use serde::{Deserialize, Serialize};
use sketchless_core::job_status::Comparison;
use sketchless_core::metrics::{Metrics, ScoredFrames, average_precision};

use crate::evaluation::Ranking;
use crate::recipe::Recipe;

#[derive(Serialize)]
pub struct TrainingReport {
    pub data: Vec<DataSource>,
    pub validation_files: Vec<String>,
    pub recipe: Recipe,
    /// The validation whose weights were kept.
    pub kept: Validation,
    pub history: Vec<Validation>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub comparison: Option<Comparison>,
}

#[derive(Clone, Serialize)]
pub struct DataSource {
    /// A pair list, or a folder of unpaired photos.
    pub name: String,
    pub examples: usize,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Validation {
    pub step: usize,
    /// The mean training loss since the validation before.
    pub loss: Option<f32>,
    /// The scores of each head on the first validation set, then on the second, and so on.
    pub scores: Vec<Scores>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Scores {
    Early(Metrics),
    Finished {
        #[serde(rename = "mAP")]
        precision: f64,
    },
}

impl Validation {
    pub fn score(&self) -> f64 {
        self.scores.iter().map(Scores::score).sum()
    }

    pub fn best_head(&self, heads: usize) -> usize {
        let score = |head| -> f64 {
            let scores = self.scores[head..].iter().step_by(heads);
            scores.map(Scores::score).sum()
        };
        let best = (0..heads).max_by(|&a, &b| score(a).total_cmp(&score(b)));
        best.unwrap_or_default()
    }
}

impl Scores {
    pub fn of(ranking: &Ranking, schedule: &ScoredFrames, photos: usize) -> Self {
        let outcomes = ranking.outcomes.iter();
        match schedule {
            ScoredFrames::Frames(frames) => Self::Early(ranking.metrics(frames, photos)),
            ScoredFrames::Finished => {
                let each = outcomes.map(|outcome| average_precision(&outcome.relevant_ranks));
                let precision = each.sum::<f64>() / ranking.outcomes.len() as f64;
                Self::Finished { precision }
            }
        }
    }

    pub fn score(&self) -> f64 {
        match *self {
            Self::Early(metrics) => metrics.weighted_reciprocal_rank,
            Self::Finished { precision } => precision,
        }
    }
}

impl fmt::Display for Scores {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Early(metrics) => metrics.fmt(f),
            Self::Finished { precision } => write!(f, "mAP {precision:.1}"),
        }
    }
}
