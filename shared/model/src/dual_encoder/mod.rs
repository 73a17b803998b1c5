//! The built-in model's kind: one small encoder for frames, and one for photos.

mod alignment;
mod batch;
mod block;
mod config;
mod cpu;
mod encoder;
mod network;
mod traits;

pub use alignment::Alignment;
pub use config::DualEncoderConfig;
pub use encoder::{EncoderConfig, Layer};
pub use network::{DualEncoder, Example};
pub use traits::{TRAITS, TraitWeights, split_traits};
