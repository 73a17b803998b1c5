//! The models of Dai et al. (B1 and SLFIR) and of Agrawal et al. (HOG, the FFN and the PRN).

mod b1;
mod backbone;
mod hog;
mod inception;
mod lstm;
mod perceptron;
mod picture;
mod slfir;

pub use b1::{B1, B1Config, InceptionConfig};
pub use backbone::{Backbone, CachedBackbone};
pub use hog::{HogConfig, PLAIN_HOG, PlainHogConfig};
pub use inception::Inception;
pub use perceptron::{FfnConfig, Perceptron, PrnConfig};
pub use picture::Picture;
pub use slfir::{SequenceHead, SlfirConfig};
