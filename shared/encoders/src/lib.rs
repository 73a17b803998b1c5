//! The built-in model's encoders as plain numbers, which run on a CPU or in a browser without Burn.
//! Burn holds and trains the weights, and hands them over in these forms.

pub mod alignment;
pub mod packed;

mod combination;
mod layer;
mod mobilenet;
mod pictures;
mod portable;
mod shape;
mod traits;
mod words;

pub use combination::{Combination, MeaningShares, NotFinite, PictureEncoder};
pub use layer::LayerWeights;
pub use mobilenet::{
    BottleneckWeights, CpuMobileNet, FIRST_WITH_HARD_SWISH, FIXED_BOTTLENECKS, MobileNetWeights,
};
pub use pictures::{PHOTO_CHANNELS, Pictures};
pub use portable::{PhotoEncoder, PhotoWeights, QueryEncoder, QueryWeights};
pub use shape::{ShapeEncoder, ShapeWeights};
pub use traits::{TRAITS, TraitWeights};
pub use words::{ABSENT_WEIGHT, WordTable};
