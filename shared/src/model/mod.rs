//! The Burn networks: the default model's, and those of the two papers.

mod alignment;
mod architecture;
mod b1;
mod batch;
mod encoder;
mod gpu_block;
mod hog;
mod inception;
mod limits;
mod lstm;
mod perceptron;
mod picture;
mod product;
mod rows;
mod slfir;
mod traits;
mod trunk;
mod twin;

pub use alignment::Alignment;
pub use architecture::{Architecture, History, InceptionConfig};
pub use b1::{B1, Backbone, LinearHeads};
pub use encoder::{Encoder, EncoderConfig, Layer};
pub use hog::HogConfig;
pub use inception::{Inception, NotInception};
pub use limits::OutOfBounds;
pub use perceptron::Perceptron;
pub use picture::{PhotoPixels, Picture};
pub use product::Matrix;
pub use rows::{EmbeddingError, from_rows, read_rows, unit_rows};
pub use slfir::{SequenceHead, Slfir};
pub use traits::{TRAITS, TraitWeights, split_traits};
pub use twin::{Example, Twin, TwinConfig, TwinEncoders};
