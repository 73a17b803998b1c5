//! The Burn networks: the built-in model's, its teacher's, and those of the two papers.

pub mod dual_encoder;
pub mod papers;
pub mod teacher;

mod architecture;
mod feature_cache;
mod limits;
mod network;
mod rows;
mod weights;

pub use architecture::{Architecture, Network};
pub use feature_cache::{FeatureCache, Features};
pub use network::{ByHead, Encoders, ModelConfig, extend_heads};
pub use rows::{from_rows, read_rows, unit_rows};
pub use sketchless_encoders::NotFinite;
pub use weights::with_weights;
