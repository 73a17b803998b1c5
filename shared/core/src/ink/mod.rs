//! A drawing as a pen made it, with the times and pressures that a model ignores.

mod curve;
mod eraser;
mod saved_file;
mod strokes;
mod svg;

pub use curve::{Piece, WIDEST_LINE};
pub use strokes::{Ink, PLAIN_PRESSURE, Sample};
