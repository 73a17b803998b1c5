//! The frames of one drawing, first to last.

mod folder;
mod frames;
mod generator;

pub use frames::{Episode, PencilEpisode, finished_sketch};
