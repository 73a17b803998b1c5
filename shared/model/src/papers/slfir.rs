//! The second stage of "Sketch Less Face Image Retrieval": equation 5.

use anyhow::Result;
use burn::prelude::*;
use burn::tensor::DType;
use serde::{Deserialize, Serialize};
use sketchless_core::model_input::{
    FRAMES, History, InputFormat, ModelInput, PhotoPixels, SketchForm,
};

use super::b1::InceptionConfig;
use super::backbone::{Backbone, CachedBackbone};
use super::inception::{CHANNELS, Inception};
use super::lstm::BiLstm;
use super::picture::{Picture, paper_input};
use crate::feature_cache::FeatureCache;
use crate::limits::within;
use crate::network::{BoxedEncoders, ByHead, Encoders, ModelConfig, extend_heads};
use crate::rows::{from_rows, read_heads, unit_rows};
use crate::weights::{weights_of, with_weights};

const WIDTH: usize = 512;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct SlfirConfig {
    pub inception: InceptionConfig,
    pub history: History,
}

#[derive(Module, Debug)]
struct Slfir {
    backbone: Backbone,
    head: SequenceHead,
}

/// Two Bi-LSTM layers. Each size of embedding has a second layer of its own.
#[derive(Module, Debug)]
pub struct SequenceHead {
    first: BiLstm,
    second: Vec<BiLstm>,
}

impl SequenceHead {
    pub fn new(dimensions: &[usize], device: &Device) -> Self {
        let second = |dimension: &usize| BiLstm::new(2 * WIDTH, dimension / 2, device);
        Self {
            first: BiLstm::new(CHANNELS, WIDTH, device),
            second: dimensions.iter().map(second).collect(),
        }
    }

    pub fn into_encoders(self, backbone: CachedBackbone) -> Box<dyn Encoders> {
        Box::new(SlfirEncoders(backbone, self))
    }

    /// The embedding at the last frame of each sequence of features. Only that one is given, since
    /// the backward pass shows every other frame its future. A photo is a sequence of one.
    ///
    /// # Shapes
    /// Sequences of equal length, to `[sequences, dimension]` for each head
    pub fn forward(&self, sequences: &[Vec<&[f32]>], device: &Device) -> Vec<Tensor<2>> {
        let (batch, steps) = (sequences.len(), sequences[0].len());
        let by_step: Vec<_> = (0..steps)
            .flat_map(|step| sequences.iter().map(move |sequence| sequence[step]))
            .collect();
        let states = self.first.forward(from_rows(&by_step, device), steps);
        let last = |layer: &BiLstm| {
            let outputs = layer.forward(states.clone(), steps);
            unit_rows(outputs.narrow(0, (steps - 1) * batch, batch))
        };
        self.second.iter().map(last).collect()
    }
}

impl ModelConfig for SlfirConfig {
    fn input(&self) -> InputFormat {
        InputFormat {
            history: Some(self.history),
            ..paper_input(self.inception.frame, SketchForm::LastFrame)
        }
    }

    fn dimensions(&self) -> Vec<usize> {
        self.inception.dimensions.clone()
    }

    fn ensure_within_limits(&self) -> Result<()> {
        within("history's stride", self.history.stride, 1..=FRAMES)?;
        within("ink_a_frame", self.history.ink_a_frame, 1e-6..=1e6)?;
        self.inception.ensure_within_limits()
    }

    fn load(&self, file: Vec<u8>, device: &Device, cache: &FeatureCache) -> Result<BoxedEncoders> {
        let backbone = Backbone::new(Inception::blank(device), device);
        let head = SequenceHead::new(&self.inception.dimensions, device);
        let Slfir { backbone, head } = with_weights(Slfir { backbone, head }, file)?;
        Ok(head.into_encoders(CachedBackbone::new(backbone, cache, device)?))
    }
}

struct SlfirEncoders(CachedBackbone, SequenceHead);

impl Encoders for SlfirEncoders {
    fn embed_photos(&self, photos: &[PhotoPixels]) -> Result<ByHead> {
        let features = self.0.features(&Picture::of_photos(photos))?;
        let alone: Vec<_> = features.iter().map(|photo| vec![&photo[..]]).collect();
        read_heads(self.1.forward(&alone, &self.0.device))
    }

    /// Runs the Bi-LSTM afresh for each moment, over the frames up to it and no others.
    fn embed_inputs(&self, inputs: &[ModelInput]) -> Result<ByHead> {
        let Self(backbone, head) = self;
        let mut by_head = vec![Vec::new(); head.second.len()];
        for ModelInput { history, moments } in inputs {
            let frames = history.iter().chain(moments.iter().map(|it| &it.frame));
            let features = backbone.features(&Vec::from_iter(frames.map(Picture::Frame)))?;
            let (history, present) = features.split_at(history.len());
            let sequences: Vec<Vec<&[f32]>> = (moments.iter().zip(present))
                .map(|(moment, present)| {
                    let seen = history[..moment.earlier].iter().chain([present]);
                    seen.map(|features| &features[..]).collect()
                })
                .collect();
            for batch in sequences.chunk_by(|a, b| a.len() == b.len()) {
                let embeddings = read_heads(head.forward(batch, &backbone.device))?;
                extend_heads(&mut by_head, embeddings);
            }
        }
        Ok(by_head)
    }

    fn weights(&self) -> Result<Vec<u8>> {
        let (backbone, head) = (self.0.backbone.clone(), self.1.clone());
        weights_of(&Slfir { backbone, head }, DType::F32)
    }
}
