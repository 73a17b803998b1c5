//! What the browser and the server share. It does no I/O, and builds for wasm32 and natively.

pub mod drawing;
pub mod embedding;
pub mod fingerprint;
pub mod geometry;
pub mod ids;
pub mod ink;
pub mod job_status;
pub mod json;
pub mod limits;
pub mod metrics;
pub mod model_input;
pub mod prepass;
pub mod protocol;
pub mod random;
pub mod search;
pub mod words;

mod error;

pub use error::InputError;
