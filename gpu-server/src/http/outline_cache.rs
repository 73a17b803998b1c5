//! The shadows that were traced lately, since a whole class asks for the same ones.

use std::num::NonZero;
use std::sync::{Mutex, MutexGuard};

use lru::LruCache;
use sketchless_core::drawing::Drawing;
use sketchless_core::ids::ThumbnailId;

pub struct OutlineCache(Mutex<LruCache<ThumbnailId, Drawing>>);

impl Default for OutlineCache {
    fn default() -> Self {
        let capacity = const { NonZero::new(4096).unwrap() };
        Self(Mutex::new(LruCache::new(capacity)))
    }
}

impl OutlineCache {
    pub fn lock(&self) -> MutexGuard<'_, LruCache<ThumbnailId, Drawing>> {
        self.0.lock().expect("no holder panics")
    }
}
