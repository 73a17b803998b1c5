//! The files that users bring, and the examples that training makes of them.

pub mod augment;
pub mod drawings_file;
pub mod hand;
pub mod pair_list;
pub mod query;
pub mod sample;
pub mod tracing;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;

/// A generator whose output is the same on every platform and in every release of `rand`.
pub type Random = ChaCha8Rng;

/// The `stream`-th of the independent generators that one seed gives.
pub fn random(seed: u64, stream: u64) -> Random {
    let mut random = Random::seed_from_u64(seed);
    random.set_stream(stream);
    random
}

/// UTF-8, or what a byte order mark says.
pub fn decode_text(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

fn read_text(path: &Path) -> Result<String> {
    let bytes = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(decode_text(&bytes).into_owned())
}

/// The one true path of a file that `listing` names relative to itself, with either slash.
fn locate(listing: &Path, name: &str) -> Result<PathBuf> {
    let folder = listing.parent().unwrap_or(Path::new(""));
    let path = folder.join(name.replace('\\', "/"));
    path.canonicalize()
        .with_context(|| format!("cannot find {}", path.display()))
}
