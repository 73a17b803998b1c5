//! What a training run tells the server that started it, through files in the job's folder.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::drawing::DrawingJson;
use crate::metrics::Metrics;

pub const PROGRESS_FILE: &str = "progress.json";
pub const FAILURE_FILE: &str = "failure.json";

/// Why a run ended without a model.
#[derive(Debug, Serialize, Deserialize)]
pub enum JobFailure {
    /// The loss or the model's output stopped being finite, as this sentence says.
    Diverged(String),
    OutOfMemory,
    /// Any other error, without advice about flags, which a job does not have.
    Failed(String),
    Panicked(String),
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Progress {
    pub step: usize,
    pub steps: usize,
    pub seconds_left: Option<u64>,
    pub loss: Curve,
    /// The w@mB of each set of validation drawings.
    pub validation: Vec<Curve>,
    pub samples: Vec<SampleSearch>,
    /// How the new model compares with the current one, once the run has finished.
    pub comparison: Option<Comparison>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Curve {
    pub name: String,
    pub steps: Vec<usize>,
    pub values: Vec<f64>,
}

/// A validation drawing with what it finds. Photos are named by their files' stems.
#[derive(Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct SampleSearch {
    pub drawing: DrawingJson,
    pub photo: String,
    pub rank: usize,
    pub matches: Vec<String>,
}

#[derive(Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Comparison {
    #[serde(rename = "verdict")]
    pub conclusion: Conclusion,
    /// The conclusion in words.
    pub advice: String,
    pub sets: Vec<SetComparison>,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Conclusion {
    Better,
    NoBetter,
    Worse,
    Forgetful,
}

#[derive(Clone, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct SetComparison {
    pub name: String,
    pub evidence: Evidence,
    pub drawings: usize,
    pub photos: usize,
    pub current: Metrics,
    pub new: Metrics,
    /// Half the width of the 95% interval of the change in w@mB.
    pub margin: f64,
}

impl SetComparison {
    pub fn gain(&self) -> f64 {
        self.new.weighted_reciprocal_rank - self.current.weighted_reciprocal_rank
    }
}

/// Who made a set of validation drawings, and of what.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Evidence {
    /// The user's own sketches and drawings.
    Drawn,
    /// Derived from the photos that are trained on.
    Derived,
    /// Derived from generated portraits.
    General,
}

impl fmt::Display for Comparison {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for set in &self.sets {
            let (name, drawings, photos, margin) =
                (&set.name, set.drawings, set.photos, set.margin);
            let origin = match set.evidence {
                Evidence::Drawn => "",
                _ => ", derived and not drawn by people",
            };
            writeln!(
                f,
                "{name}: {drawings} drawings{origin}, among {photos} photos"
            )?;
            writeln!(f, "  current  {}\n  new      {}", set.current, set.new)?;
            writeln!(f, "  w@mB changes by {:+.1} ± {margin:.1}", set.gain())?;
        }
        f.write_str(&self.advice)
    }
}
