//! The interface that every kind of model is behind.

use anyhow::{Result, bail};
use burn::tensor::Device;
use sketchless_core::embedding::Embedding;
use sketchless_core::model_input::{InputFormat, ModelInput, PhotoPixels};
use sketchless_core::prepass::Frame;
use sketchless_core::words::{Description, Vocabulary};

use crate::feature_cache::FeatureCache;

/// For each of a model's heads, an embedding of each input.
pub type ByHead = Vec<Vec<Embedding>>;
pub type BoxedEncoders = Box<dyn Encoders>;

/// What `model.json` says of one kind of network, which is enough to build it.
pub trait ModelConfig {
    fn input(&self) -> InputFormat;

    /// The size of the embedding that each head gives.
    fn dimensions(&self) -> Vec<usize>;

    /// The words that the model understands, if it has any.
    fn vocabulary(&self) -> Option<&Vocabulary> {
        None
    }

    /// A model's file may come from anyone, so every number in it is bounded.
    fn ensure_within_limits(&self) -> Result<()>;

    /// `file` holds the weights, as safetensors.
    fn load(&self, file: Vec<u8>, device: &Device, cache: &FeatureCache) -> Result<BoxedEncoders>;
}

/// A network with its weights, on a device.
pub trait Encoders {
    fn embed_photos(&self, photos: &[PhotoPixels]) -> Result<ByHead>;

    /// Embeds every moment of every input, in order.
    fn embed_inputs(&self, inputs: &[ModelInput]) -> Result<ByHead>;

    /// As [`Self::embed_inputs`], but at the length that weighs the ink rightly against words.
    fn embed_queries(&self, inputs: &[ModelInput]) -> Result<ByHead> {
        self.embed_inputs(inputs)
    }

    fn embed_words(&self, _: &Description) -> Result<Embedding> {
        bail!("the model has no words")
    }

    /// The safetensors file that [`ModelConfig::load`] takes.
    fn weights(&self) -> Result<Vec<u8>>;
}

pub fn extend_heads(by_head: &mut ByHead, more: ByHead) {
    for (all, more) in by_head.iter_mut().zip(more) {
        all.extend(more);
    }
}

/// The frame of each moment, for a model that takes no history.
pub fn present_frames(inputs: &[ModelInput]) -> impl Iterator<Item = &Frame> {
    (inputs.iter().flat_map(|input| &input.moments)).map(|moment| &moment.frame)
}
