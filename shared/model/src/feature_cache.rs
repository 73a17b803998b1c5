//! Remembers what a backbone made of each picture, since that is nearly all of the cost of B1 and
//! SLFIR. A drawing's history repeats in every request, and two models may share a backbone.

use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex, MutexGuard};

use blake3::Hash;
use lru::LruCache;

pub type Features = Arc<[f32]>;

/// Clones share their entries, which take 8 KB each.
#[derive(Clone)]
pub struct FeatureCache(Option<Arc<Mutex<LruCache<Hash, Features>>>>);

impl FeatureCache {
    pub fn with_capacity(pictures: usize) -> Self {
        let entries = NonZeroUsize::new(pictures).map(LruCache::new);
        Self(entries.map(|entries| Arc::new(Mutex::new(entries))))
    }

    pub(crate) fn entries(&self) -> Option<MutexGuard<'_, LruCache<Hash, Features>>> {
        Some(self.0.as_ref()?.lock().expect("no holder panics"))
    }
}
