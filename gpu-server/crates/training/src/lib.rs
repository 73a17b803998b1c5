//! Data sets, recipes, checkpoints and evaluation.

pub mod datasets;
pub mod evaluation;

mod augmentation;
mod checkpoint;
mod directions;
mod distillation;
mod dual_encoder;
mod error;
mod inputs;
mod job;
mod learner;
mod loss;
mod papers;
mod preset;
mod progress;
mod recipe;
mod report;
mod run;
mod split;
mod train;
mod validation;

pub use distillation::{Distillation, distil};
pub use dual_encoder::Parity;
pub use job::{Job, RecipeKind};
pub use preset::Preset;
pub use progress::{report_failure, report_panics};
pub use recipe::Overrides;
pub use report::TrainingReport;
pub use train::train;
