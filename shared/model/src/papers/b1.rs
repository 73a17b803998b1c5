//! The base model of "Sketch Less Face Image Retrieval": equations 1 to 3.

use anyhow::Result;
use burn::nn::Linear;
use burn::prelude::*;
use burn::tensor::DType;
use serde::{Deserialize, Serialize};
use sketchless_core::model_input::{InputFormat, ModelInput, PhotoPixels, SketchForm};
use sketchless_core::prepass::FrameFormat;

use super::backbone::{Backbone, CachedBackbone, kaiming};
use super::inception::{CHANNELS, Inception};
use super::picture::{Picture, paper_input};
use crate::feature_cache::FeatureCache;
use crate::limits::{SIDES, check_frame, within};
use crate::network::{BoxedEncoders, ByHead, Encoders, ModelConfig};
use crate::rows::{from_rows, read_heads, unit_rows};
use crate::weights::{weights_of, with_weights};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct B1Config {
    pub inception: InceptionConfig,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct InceptionConfig {
    /// Photos have the same side.
    pub frame: FrameFormat,
    /// The sizes of embedding that it has a head for.
    pub dimensions: Vec<usize>,
    /// The size that searches use.
    pub served: usize,
}

/// One network for sketches and photos, with a linear map for each size of embedding.
#[derive(Module, Debug)]
pub struct B1 {
    pub backbone: Backbone,
    pub heads: LinearHeads,
}

#[derive(Module, Debug)]
pub struct LinearHeads {
    maps: Vec<Linear>,
}

impl B1 {
    pub fn new(inception: Inception, dimensions: &[usize], device: &Device) -> Self {
        let map = |&dimension: &usize| kaiming(CHANNELS, dimension, device);
        Self {
            backbone: Backbone::new(inception, device),
            heads: LinearHeads {
                maps: dimensions.iter().map(map).collect(),
            },
        }
    }

    pub fn into_encoders(self, cache: &FeatureCache, device: &Device) -> Result<Box<dyn Encoders>> {
        let backbone = CachedBackbone::new(self.backbone, cache, device)?;
        Ok(Box::new(B1Encoders(backbone, self.heads)))
    }
}

impl LinearHeads {
    /// # Shapes
    /// `[batch, 2048]` to `[batch, dimension]` for each head
    pub fn forward(&self, features: Tensor<2>) -> Vec<Tensor<2>> {
        let project = |map: &Linear| unit_rows(map.forward(features.clone()));
        self.maps.iter().map(project).collect()
    }
}

impl InceptionConfig {
    pub(super) fn ensure_within_limits(&self) -> Result<()> {
        // InceptionV3 shrinks a smaller picture to nothing.
        check_frame(self.frame, 75..=*SIDES.end())?;
        within("number of dimensions", self.dimensions.len(), 1..=64)?;
        (self.dimensions.iter()).try_for_each(|&size| within("dimension", size, 2..=2048))
    }
}

impl B1Config {
    /// An untrained network, to load weights into.
    pub fn blank(&self, device: &Device) -> B1 {
        B1::new(Inception::blank(device), &self.inception.dimensions, device)
    }
}

impl ModelConfig for B1Config {
    fn input(&self) -> InputFormat {
        paper_input(self.inception.frame, SketchForm::LastFrame)
    }

    fn dimensions(&self) -> Vec<usize> {
        self.inception.dimensions.clone()
    }

    fn ensure_within_limits(&self) -> Result<()> {
        self.inception.ensure_within_limits()
    }

    fn load(&self, file: Vec<u8>, device: &Device, cache: &FeatureCache) -> Result<BoxedEncoders> {
        with_weights(self.blank(device), file)?.into_encoders(cache, device)
    }
}

struct B1Encoders(CachedBackbone, LinearHeads);

impl B1Encoders {
    fn embed(&self, pictures: &[Picture]) -> Result<ByHead> {
        let features = from_rows(&self.0.features(pictures)?, &self.0.device);
        read_heads(self.1.forward(features))
    }
}

impl Encoders for B1Encoders {
    fn embed_photos(&self, photos: &[PhotoPixels]) -> Result<ByHead> {
        self.embed(&Picture::of_photos(photos))
    }

    fn embed_inputs(&self, inputs: &[ModelInput]) -> Result<ByHead> {
        self.embed(&Picture::of_inputs(inputs))
    }

    fn weights(&self) -> Result<Vec<u8>> {
        let (backbone, heads) = (self.0.backbone.clone(), self.1.clone());
        weights_of(&B1 { backbone, heads }, DType::F32)
    }
}
