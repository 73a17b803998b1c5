//! The Burn networks.

mod encoder;
mod twin;

pub use encoder::{Encoder, EncoderConfig, Layer};
pub use twin::{Architecture, EmbeddingError, PhotoPixels, TwinEncoders};
