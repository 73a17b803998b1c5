//! The search: a query and a snapshot of a gallery go in, and an answer comes out.

mod likeness;
mod map;
mod photos;
mod ranking;
mod rounds;
mod scan;
mod snapshot;
mod steering;
mod vectors;

pub use likeness::Likeness;
pub use photos::{Face, Naming, Photos, ShownPhoto};
pub use ranking::{EmbeddedQuery, Search, SearchError};
pub use scan::{BLOCK_ROWS, BLOCK_TOLERANCE};
pub use snapshot::Snapshot;
pub use vectors::{ExactVectors, Vectors};
