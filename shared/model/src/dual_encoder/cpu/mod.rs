//! An encoder's convolutions for training on the CPU, with their gradients worked out by hand.
//!
//! Burn's CPU backend spends most of such small layers on moving numbers about. The weights stay
//! in the Burn module, and a test holds these results to Burn's own.

mod convolution;
mod layers;
mod matrix;
mod normalisation;

pub use layers::RecordedPass;
