//! Drawings of a photo: in a beginner's symbols, as a crude doodle, or in lines that follow the photo.

mod accessories;
mod appearance;
mod features;
mod figure;
mod hair;
mod hair_shape;
mod hats;
mod head;
mod lines;
mod real_faces;
mod symbols;

pub use appearance::{Appearance, Feature};
pub use lines::in_lines;
pub use real_faces::RealFace;
pub use symbols::{Recall, crudely, in_symbols};
