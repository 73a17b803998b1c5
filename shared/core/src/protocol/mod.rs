//! The messages of the HTTP API and of the stream. `docs/api.md` describes them.

mod answer;
mod gallery;
mod query;
mod stream;

pub use answer::{Answer, ErrorBody, Match, Timings};
pub use gallery::{GalleryMap, GalleryPhoto, GallerySummary, Landmark, Portrait};
pub use query::{Choice, DEFAULT_MATCHES, FaceName, Query, QueryInk};
pub use stream::{HEARTBEAT_MS, ServerMessage, VERSION};
