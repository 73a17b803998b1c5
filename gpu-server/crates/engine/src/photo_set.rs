//! The photos that a model has learned from, so that no later run validates on them.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

/// Four bytes of the hash of each photo's file. In JSON they are one string of hexadecimal numbers.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct PhotoSet(BTreeSet<u32>);

fn short(file: &blake3::Hash) -> u32 {
    u32::from_be_bytes(file.as_bytes().as_chunks().0[0])
}

impl PhotoSet {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn contains(&self, file: &blake3::Hash) -> bool {
        self.0.contains(&short(file))
    }

    pub fn with(mut self, files: impl IntoIterator<Item = blake3::Hash>) -> Self {
        self.0.extend(files.into_iter().map(|file| short(&file)));
        self
    }
}

impl From<PhotoSet> for String {
    fn from(photos: PhotoSet) -> Self {
        Vec::from_iter(photos.0.iter().map(|hash| format!("{hash:x}"))).join(" ")
    }
}

impl TryFrom<String> for PhotoSet {
    type Error = std::num::ParseIntError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let hashes = text
            .split_whitespace()
            .map(|it| u32::from_str_radix(it, 16));
        hashes.collect::<Result<_, _>>().map(Self)
    }
}
