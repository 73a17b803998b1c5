//! What a run shows of itself while it goes, in a file that a server watches.

use std::path::Path;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use sketchless_shared::drawing::DrawingJson;
use utoipa::ToSchema;

use super::checkpoint::State;
use super::comparison::Comparison;
use super::run::Set;
use crate::data::episode::{Episode, FRAMES};
use crate::evaluation::{Ranking, Trial};

const SAMPLES: usize = 4;
const MOST_LOSSES: usize = 150;

#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
pub struct Progress {
    pub step: usize,
    pub steps: usize,
    pub seconds_left: Option<u64>,
    pub loss: Curve,
    /// The w@mB of each set of validation drawings.
    pub validation: Vec<Curve>,
    pub samples: Vec<Sample>,
    /// Once it has finished.
    pub comparison: Option<Comparison>,
}

#[derive(Clone, Default, Serialize, Deserialize, ToSchema)]
pub struct Curve {
    pub name: String,
    pub steps: Vec<usize>,
    pub values: Vec<f64>,
}

/// A validation drawing with what it finds. Photos are named by their files' stems.
#[derive(Clone, Serialize, Deserialize, ToSchema)]
pub struct Sample {
    pub drawing: DrawingJson,
    pub photo: String,
    pub rank: usize,
    pub matches: Vec<String>,
}

impl Curve {
    /// Averages over enough steps that a run of any length has few points.
    pub(super) fn add(&mut self, step: usize, steps: usize, value: f64) {
        let within = (step - 1) % steps.div_ceil(MOST_LOSSES);
        match self
            .steps
            .last_mut()
            .zip(self.values.last_mut())
            .filter(|_| within > 0)
        {
            Some((last, mean)) => {
                (*last, *mean) = (step, *mean + (value - *mean) / (within + 1) as f64)
            }
            None => {
                self.steps.push(step);
                self.values.push(value);
            }
        }
    }
}

impl Sample {
    pub(super) fn of(trial: &Trial, ranking: &Ranking) -> Vec<Self> {
        let stem = |&photo: &usize| {
            trial.photos[photo]
                .file_stem()
                .unwrap_or_default()
                .to_string_lossy()
                .into()
        };
        let samples = trial
            .queries
            .iter()
            .zip(&ranking.outcomes)
            .filter_map(|(query, outcome)| {
                let Episode::Pen(drawing) = &query.episode else {
                    return None;
                };
                Some(Self {
                    drawing: drawing.into(),
                    photo: stem(&query.target),
                    rank: outcome.ranks[&FRAMES],
                    matches: outcome.matches.get(&FRAMES)?.iter().map(stem).collect(),
                })
            });
        samples.take(SAMPLES).collect()
    }
}

impl Progress {
    pub(super) fn of(state: &State, step: usize, left: Option<Duration>, sets: &[Set]) -> Self {
        let curve = |(place, set): (usize, &Set)| Curve {
            name: set.name.clone(),
            steps: state
                .history
                .iter()
                .map(|validation| validation.step)
                .collect(),
            values: state
                .history
                .iter()
                .map(|validation| validation.scores[place].merit())
                .collect(),
        };
        Self {
            step,
            steps: state.recipe.steps,
            seconds_left: left.map(|left| left.as_secs()),
            loss: state.loss.clone(),
            validation: sets.iter().enumerate().map(curve).collect(),
            samples: state.samples.clone(),
            comparison: None,
        }
    }

    pub fn read(path: &Path) -> Option<Self> {
        serde_json::from_slice(&std::fs::read(path).ok()?).ok()
    }

    pub(super) fn write(&self, path: &Path) -> anyhow::Result<()> {
        crate::model::write_whole(path, &serde_json::to_vec(self)?)
    }
}
