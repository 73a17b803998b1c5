//! The built-in model's kind. Two small encoders match the shape of a drawing to that of a head,
//! and a third reads what the photo shows, for the drawing's symbols and for words.

mod block;
mod config;
mod cpu;
mod encoder;
mod frozen;
mod meaning;
mod mobilenet;
mod network;
mod plain_weights;

pub use config::DualEncoderConfig;
pub use encoder::{EncoderConfig, Layer};
pub use frozen::FrozenDualEncoder;
pub use meaning::{Meaning, MeaningConfig, MeaningEncoders};
pub use mobilenet::MobileNet;
pub use network::{DualEncoder, Example};
pub use sketchless_encoders::alignment::Alignment;
