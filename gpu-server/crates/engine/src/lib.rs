//! Model folders, the choice of device, and the thread that runs a model in batches.

pub mod device;
pub mod hub;

mod engine;
mod gpu;
mod gpu_vectors;
mod model_folder;
mod photo_set;
mod probe;
mod worker;

pub use engine::{EmbeddingFailed, Engine};
pub use gpu::{Gpu, cuda_libraries};
pub use gpu_vectors::GpuVectors;
pub use model_folder::{CARD_FILE, ModelSource, StoredModel, WEIGHTS_FILE, write_atomically};
pub use photo_set::PhotoSet;
pub use probe::answer_probe;
