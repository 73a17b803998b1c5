//! The recipes of the two papers.

pub mod perceptron;
pub mod stages;

mod b1;
mod estimate;
mod examples;
mod sequence;
