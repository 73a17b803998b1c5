//! Brings the store in step with the photo folders and the uploads.

mod folder;
mod indexer;
mod plan;
mod prepare;
mod task;

pub use folder::{index_folder, run_all, tasks_of};
pub use prepare::prepare;
pub use task::{Origin, SampleGallery, task_pool};
