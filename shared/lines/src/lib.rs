//! Finds the lines of a sketch, and those of a head in a photo.

pub mod curves;
pub mod likeness;
pub mod outline;
pub mod tracing;
