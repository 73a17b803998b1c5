//! Generated portraits of no real person, and drawings in a beginner's hand.

pub mod doodle;
pub mod hand;
pub mod unskilled;

mod painting;
mod shapes;

pub use painting::{GALLERY_SEED, GALLERY_SIZE, SamplePortrait};
