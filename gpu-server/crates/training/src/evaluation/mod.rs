//! Replays drawings against a gallery, and scores how soon each finds its photo.

mod distance;
mod method;
mod ranking;
pub mod report;
mod scoring;
mod table;
mod test_set;

pub use distance::Distance;
pub use method::Method;
pub use ranking::Ranking;
pub use table::{Estimate, Label, Table};
pub use test_set::TestSet;
