//! What the browser and the server must agree on. No I/O; builds for wasm32 and native.

pub mod drawing;
pub mod embedding;
pub mod geometry;
pub mod ink;
pub mod json;
pub mod lesson;
#[cfg(feature = "model")]
pub mod model;
pub mod prepass;
pub mod protocol;
pub mod steering;

mod error;

pub use error::InputError;
