//! The built-in model's recipe, from scratch or to tune a model.

mod comparison;
mod dataset;
mod learner;
mod muon;
mod parity;
mod preparation;

pub use learner::train;
pub use parity::Parity;
