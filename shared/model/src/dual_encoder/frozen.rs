//! A dual encoder whose weights no longer change.

use anyhow::{Context, Result};
use burn::tensor::DType;
use sketchless_core::embedding::{Embedding, with_unit_length};
use sketchless_core::model_input::{ModelInput, PhotoPixels};
use sketchless_core::words::Description;
use sketchless_encoders::{Combination, PictureEncoder, Pictures};

use super::config::DualEncoderConfig;
use super::encoder::Encoder;
use super::meaning::MeaningEncoders;
use super::network::DualEncoder;
use crate::network::{ByHead, Encoders, present_frames};
use crate::teacher::Teacher;
use crate::weights::weights_of;

pub struct FrozenDualEncoder {
    encoders: DualEncoder,
    sketch: Box<dyn PictureEncoder>,
    photo: Box<dyn PictureEncoder>,
    aligner: Option<Box<dyn PictureEncoder>>,
    meaning: Option<MeaningEncoders>,
    combination: Combination,
}

impl FrozenDualEncoder {
    pub fn new(
        config: &DualEncoderConfig,
        encoders: DualEncoder,
        teacher: Option<Teacher>,
    ) -> Self {
        Self {
            sketch: encoders.sketch.frozen(),
            photo: encoders.photo.frozen(),
            aligner: encoders.aligner.as_ref().map(Encoder::frozen),
            meaning: (encoders.meaning.as_ref())
                .map(|meaning| MeaningEncoders::new(meaning, teacher)),
            combination: encoders.combination(config),
            encoders,
        }
    }
}

impl Encoders for FrozenDualEncoder {
    fn embed_inputs(&self, inputs: &[ModelInput]) -> Result<ByHead> {
        let queries = self.embed_queries(inputs)?.into_iter().flatten();
        Ok(vec![queries.map(with_unit_length).collect()])
    }

    fn embed_queries(&self, inputs: &[ModelInput]) -> Result<ByHead> {
        let frames = Pictures::of_frames(present_frames(inputs), self.encoders.frame_side);
        Ok(vec![self.combination.embed_frames(
            frames,
            self.aligner.as_deref(),
            &*self.sketch,
        )?])
    }

    fn embed_photos(&self, photos: &[PhotoPixels]) -> Result<ByHead> {
        let meanings = |colours: &[&[u8]]| Some(self.meaning.as_ref()?.embed_photos(colours));
        Ok(vec![self.combination.embed_photos(
            photos,
            self.encoders.photo_side,
            &*self.photo,
            meanings,
        )?])
    }

    fn embed_words(&self, description: &Description) -> Result<Embedding> {
        let meaning = self
            .meaning
            .as_ref()
            .map(|it| it.embed_words(description))
            .transpose()?;
        (meaning.and_then(|it| self.combination.embed_words(&it))).context("the model has no words")
    }

    fn weights(&self) -> Result<Vec<u8>> {
        weights_of(&self.encoders, DType::F16)
    }
}
