//! The SQLite database in the data folder. No other crate speaks SQL, and this one knows nothing of
//! pictures, addresses, models or training.
//!
//! A server and the `gallery` command may have it open at once. Each change is one transaction,
//! which is on the disk before it returns.

pub mod private_files;

mod curation;
mod database;
mod edits;
mod erasure;
mod faces;
mod files;
mod fingerprints;
mod galleries;
mod health;
mod identity;
mod jobs;
mod keys;
mod left_out;
mod models;
mod purge;
mod recordings;
mod removed_faces;
mod reserve;
mod sql;

pub use curation::{AddedPhoto, ERASED, PhotoRow};
pub use database::{RequestError, Store, is_unwritable};
pub use erasure::{ErasurePlan, ErasureTarget, StoredFace};
pub use faces::{PreparedFace, PreparedPhoto};
pub use files::{FileOutcome, FileRecord, KnownFile};
pub use galleries::{DEFAULT_NAME, GalleryId, GalleryRow, PhotoSource};
pub use jobs::{JobId, JobRow, JobState};
pub use keys::{Key, KeyId, KeyOptions, LINK_LABEL};
pub use left_out::{LeftOutRow, SkippedFile, WhyLeftOut};
pub use models::ModelRow;
pub use recordings::{RecordingRow, WhichRecordings};
