//! The files that users bring, and the examples that training makes of them.

pub mod augment;
pub mod cases;
pub mod crop;
pub mod drawings_file;
pub mod embeddings_file;
pub mod episode;
pub mod freehand;
pub mod hand;
pub mod likeness;
pub mod outline;
pub mod pair_list;
pub mod pairing;
pub mod query;
pub mod sample;
pub mod sketch;
pub mod subject;
pub mod tracing;

mod curves;
mod doodle;
mod files;
mod unskilled;
mod view;

use std::collections::BTreeMap;

use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;

use files::{all_or_problems, locate, read_lines, read_text};

pub use files::{create_empty_folder, decode_text, short_name, spreadsheet_text};

/// A generator whose output is the same on every platform and in every release of `rand`.
pub type Random = ChaCha8Rng;

/// The `stream`-th of the independent generators that one seed gives.
pub fn random(seed: u64, stream: u64) -> Random {
    let mut random = Random::seed_from_u64(seed);
    random.set_stream(stream);
    random
}

/// In order of first appearance, so that where files lie has no effect on a model or a score.
pub fn group_by<T, K: Ord + Clone>(
    items: impl IntoIterator<Item = T>,
    key: impl Fn(&T) -> K,
) -> Vec<(K, Vec<T>)> {
    let (mut places, mut groups) = (BTreeMap::new(), Vec::new());
    for item in items {
        let place = *places.entry(key(&item)).or_insert_with(|| {
            groups.push((key(&item), Vec::new()));
            groups.len() - 1
        });
        groups[place].1.push(item);
    }
    groups
}
