//! Turns users' photos, scans and SVG files into pixels or strokes.

pub mod episode;
pub mod photo;
pub mod sketch;
pub mod sketch_file;
pub mod stroke_order;
pub mod text;
