//! Remembers what a backbone made of each picture, since that is nearly all of the cost of B1 and
//! SLFIR. A drawing's history repeats in every request, and two models may share a backbone.

use std::collections::HashMap;
use std::num::NonZeroUsize;
use std::sync::{Arc, Mutex, MutexGuard};

use anyhow::Result;
use blake3::Hash;
use burn::tensor::Device;
use lru::LruCache;
use sketchless_shared::model::{Backbone, Picture, read_rows};

use super::folder::weights_of;

const PICTURES_A_BATCH: usize = 32;

pub type Features = Arc<[f32]>;

/// Clones share their entries, which take 8 KB each.
#[derive(Clone)]
pub struct FeatureCache(Option<Arc<Mutex<LruCache<Hash, Features>>>>);

impl FeatureCache {
    pub fn holding(pictures: usize) -> Self {
        let entries = NonZeroUsize::new(pictures).map(LruCache::new);
        Self(entries.map(|entries| Arc::new(Mutex::new(entries))))
    }

    pub fn behind(&self, backbone: Backbone) -> Result<CachedBackbone> {
        Ok(CachedBackbone {
            identity: blake3::hash(&weights_of(&backbone)?),
            backbone,
            cache: self.clone(),
        })
    }
}

#[derive(Clone)]
pub struct CachedBackbone {
    pub backbone: Backbone,
    identity: Hash,
    cache: FeatureCache,
}

impl CachedBackbone {
    pub fn features(&self, pictures: &[Picture], device: &Device) -> Result<Vec<Features>> {
        let key = |picture: &Picture| {
            blake3::keyed_hash(self.identity.as_bytes(), picture.pixels().as_flattened())
        };
        let keys: Vec<Hash> = pictures.iter().map(key).collect();
        let (mut known, mut missing) = (HashMap::new(), Vec::new());
        for (key, picture) in keys.iter().zip(pictures) {
            known.entry(*key).or_insert_with(|| {
                let cached = self
                    .entries()
                    .and_then(|mut entries| entries.get(key).cloned());
                missing.extend(cached.is_none().then_some((*key, *picture)));
                cached
            });
        }
        for batch in missing.chunks(PICTURES_A_BATCH) {
            let (keys, pictures): (Vec<_>, Vec<_>) = batch.iter().copied().unzip();
            let rows = read_rows(self.backbone.forward(&pictures, device))?;
            for (key, features) in keys.into_iter().zip(rows.into_iter().map(Features::from)) {
                if let Some(mut entries) = self.entries() {
                    entries.put(key, features.clone());
                }
                known.insert(key, Some(features));
            }
        }
        Ok(keys.iter().filter_map(|key| known[key].clone()).collect())
    }

    fn entries(&self) -> Option<MutexGuard<'_, LruCache<Hash, Features>>> {
        Some(self.cache.0.as_ref()?.lock().expect("no holder panics"))
    }
}
