//! SigLIP, the large image and text model that teaches the built-in one what photos and words mean.

mod tokenizer;
mod towers;
mod transformer;

use anyhow::{Context, Result, anyhow};
use burn::prelude::*;
use burn::store::{
    FloatCastAdapter, ModuleAdapter, ModuleSnapshot, PyTorchToBurnAdapter, SafetensorsStore,
};
use burn::tensor::DType;

use crate::rows::unit_rows;
use tokenizer::Tokenizer;
use towers::Towers;

pub use towers::PHOTO_SIDE;
pub use transformer::WIDTH;

pub struct Teacher {
    towers: Towers,
    tokenizer: Tokenizer,
}

impl Teacher {
    /// Takes the `model.safetensors` and the `tokenizer.json` of google/siglip-base-patch16-224.
    pub fn new(weights: Vec<u8>, tokenizer: &[u8], device: &Device) -> Result<Self> {
        let adapter = PyTorchToBurnAdapter.chain(FloatCastAdapter::to(DType::F32));
        let mut store = SafetensorsStore::from_bytes(Some(weights)).with_from_adapter(adapter);
        for nesting in ["embeddings", "encoder", "self_attn", "attention", "mlp"] {
            store = store.with_key_remapping(format!(r"\.{nesting}\."), ".");
        }
        let mut towers = Towers::new(device);
        let loaded = towers.load_from(&mut store);
        loaded.map_err(|_| anyhow!("the weights are damaged, or are not those of SigLIP base"))?;
        let tokenizer = Tokenizer::new(tokenizer).context("tokenizer.json is not SigLIP's")?;
        Ok(Self { towers, tokenizer })
    }

    /// Each photo is the colours of a square of [`PHOTO_SIDE`]. The rows have unit length.
    pub fn embed_photos(&self, photos: &[&[u8]]) -> Tensor<2> {
        unit_rows(self.towers.vision_model.forward(photos))
    }

    /// The rows have unit length.
    pub fn embed_texts(&self, texts: &[&str]) -> Tensor<2> {
        let tokens = texts.iter().flat_map(|text| self.tokenizer.tokens(text));
        unit_rows(self.towers.text_model.forward(tokens.collect()))
    }
}
