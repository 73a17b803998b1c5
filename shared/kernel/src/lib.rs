//! The convolutions that the built-in model and the face networks run on a CPU, with the widest
//! vector instructions that it has.

mod convolution;
mod maps;
mod panels;

pub use convolution::{Convolution, DepthwiseConvolution, Padding};
pub use maps::Maps;
pub use panels::{Panels, Windows};
