//! What B1 and SLFIR share: equations 1 and 2 of "Sketch Less Face Image Retrieval".

use std::collections::HashMap;

use anyhow::Result;
use blake3::Hash;
use burn::nn::{BatchNorm, BatchNormConfig, Initializer, Linear, LinearConfig};
use burn::prelude::*;
use burn::tensor::DType;
use burn::tensor::activation::{relu, softmax};

use super::inception::{CHANNELS, Inception};
use super::picture::Picture;
use crate::feature_cache::{FeatureCache, Features};
use crate::rows::{read_rows, unit_rows};
use crate::weights::weights_of;

const ATTENTION_WIDTH: usize = 512;
const PICTURES_A_BATCH: usize = 32;

/// InceptionV3 with soft spatial attention.
#[derive(Module, Debug)]
pub struct Backbone {
    inception: Inception,
    attention_hidden: Linear,
    attention_norm: BatchNorm,
    attention_score: Linear,
}

impl Backbone {
    pub fn new(inception: Inception, device: &Device) -> Self {
        Self {
            inception,
            attention_hidden: kaiming(CHANNELS, ATTENTION_WIDTH, device),
            attention_norm: BatchNormConfig::new(ATTENTION_WIDTH).init(device),
            attention_score: kaiming(ATTENTION_WIDTH, 1, device),
        }
    }

    /// # Shapes
    /// `[pictures, 2048]`, in rows of unit length
    pub fn forward(&self, pictures: &[Picture], device: &Device) -> Tensor<2> {
        let maps = self.inception.forward(pictures, device);
        let positions = maps.side * maps.side;
        let rows = unit_rows(maps.rows);
        let hidden = self.attention_hidden.forward(rows.clone());
        let hidden = relu(self.attention_norm.forward(hidden));
        let scores = self.attention_score.forward(hidden);
        let attention = softmax(scores.reshape([pictures.len(), positions, 1]), 1);
        let attended = rows.reshape([pictures.len(), positions, CHANNELS]) * (attention + 1.0);
        unit_rows(attended.max_dim(1).flatten(0, 1))
    }
}

pub(super) fn kaiming(inputs: usize, outputs: usize, device: &Device) -> Linear {
    LinearConfig::new(inputs, outputs)
        .with_initializer(Initializer::KaimingNormal {
            gain: std::f64::consts::SQRT_2,
            fan_out_only: false,
        })
        .init(device)
}

#[derive(Clone)]
pub struct CachedBackbone {
    pub backbone: Backbone,
    identity: Hash,
    cache: FeatureCache,
    pub(super) device: Device,
}

impl CachedBackbone {
    pub fn new(backbone: Backbone, cache: &FeatureCache, device: &Device) -> Result<Self> {
        Ok(Self {
            identity: blake3::hash(&weights_of(&backbone, DType::F32)?),
            backbone,
            cache: cache.clone(),
            device: device.clone(),
        })
    }

    pub fn features(&self, pictures: &[Picture]) -> Result<Vec<Features>> {
        let key = |picture: &Picture| {
            blake3::keyed_hash(self.identity.as_bytes(), picture.pixels().as_flattened())
        };
        let keys: Vec<Hash> = pictures.iter().map(key).collect();
        let (mut known, mut missing) = (HashMap::new(), Vec::new());
        for (key, picture) in keys.iter().zip(pictures) {
            known.entry(*key).or_insert_with(|| {
                let entries = self.cache.entries();
                let cached = entries.and_then(|mut entries| entries.get(key).cloned());
                missing.extend(cached.is_none().then_some((*key, *picture)));
                cached
            });
        }
        for batch in missing.chunks(PICTURES_A_BATCH) {
            let (keys, pictures): (Vec<_>, Vec<_>) = batch.iter().copied().unzip();
            let rows = read_rows(self.backbone.forward(&pictures, &self.device))?;
            for (key, features) in keys.into_iter().zip(rows.into_iter().map(Features::from)) {
                if let Some(mut entries) = self.cache.entries() {
                    entries.put(key, features.clone());
                }
                known.insert(key, Some(features));
            }
        }
        Ok(keys.iter().filter_map(|key| known[key].clone()).collect())
    }
}
