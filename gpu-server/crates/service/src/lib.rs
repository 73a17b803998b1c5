//! All that a user can do with galleries. The routes and the commands both call this, and nothing below it.
//!
//! Every method of [`Service`] may block on the database. [`LiveGalleries`] and [`Gallery`] are in memory.

pub mod sketch_process;

mod data_folder;
mod erasure;
mod exact_vectors;
mod galleries;
mod gallery;
mod health;
mod indexing;
mod job_runner;
mod jobs;
mod keys;
mod lessons;
mod live;
mod loaded_models;
mod look_alikes;
mod models;
mod photos;
mod publishing;
mod recordings;
mod secret;
mod served_folder;
mod service;

pub use data_folder::DataFolder;
pub use erasure::Receipt;
pub use exact_vectors::SpillingVectors;
pub use galleries::{GalleryListing, GalleryLosses, GalleryState};
pub use gallery::Gallery;
pub use indexing::{SampleGallery, index_folder};
pub use jobs::{JobSettings, TrainingState};
pub use lessons::{LessonRequest, LessonSource, lesson_of_photos, portable_model};
pub use live::{GalleryStatus, GalleryWatch, LiveGalleries};
pub use look_alikes::{DEFAULT_LOOK_ALIKES, LookAlike};
pub use photos::{LeftOut, ListedPhoto, MAX_UPLOAD_BYTES};
pub use recordings::Recording;
pub use secret::is_same_secret;
pub use service::Service;
pub use sketchless_store::{
    AddedPhoto, DEFAULT_NAME, GalleryId, GalleryRow, Key, KeyId, KeyOptions, PhotoSource,
    RequestError, WhichRecordings, WhyLeftOut, is_unwritable,
};
