//! The built-in model's recipe, from scratch or to tune a model.

mod comparison;
mod damping;
mod dataset;
mod learner;
mod muon;
mod parity;
mod preparation;

pub use learner::{config, train};
pub use parity::Parity;
