use burn::prelude::*;
use burn::tensor::Gradients;
use serde::{Deserialize, Serialize};

use super::alignment::{self, Alignment, enlarge_small, with_aligned};
use super::batch::{PHOTO_CHANNELS, Pictures};
use super::traits::{TRAITS, TraitWeights};
use super::trunk::Trunk;
use super::{EmbeddingError, Encoder, EncoderConfig, Layer, PhotoPixels, from_rows, read_rows};
use crate::embedding::{Embedding, with_unit_length};
use crate::prepass::{self, Frame, FrameFormat};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TwinConfig {
    pub frame: FrameFormat,
    pub photo_side: usize,
    pub encoder: EncoderConfig,
    /// Those of the network that finds the [`Alignment`], if there is one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub aligner: Option<Vec<Layer>>,
    /// Whether the photo encoder is shown the sitter's silhouette, in place of green.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub silhouette: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trait_weights: Option<TraitWeights>,
}

impl TwinConfig {
    pub fn init(&self, device: &Device) -> TwinEncoders {
        let sketch_channels = prepass::CHANNELS + usize::from(self.aligner.is_some());
        let aligner = self.aligner.clone().map(|layers| EncoderConfig {
            layers,
            embedding_size: alignment::NUMBERS,
        });
        TwinEncoders {
            sketch: self.encoder.init(sketch_channels, self.frame.side, device),
            photo: self.encoder.init(PHOTO_CHANNELS, self.photo_side, device),
            aligner: aligner.map(|config| config.init(prepass::CHANNELS, self.frame.side, device)),
            frame_side: self.frame.side,
            photo_side: self.photo_side,
        }
    }
}

/// A sketch encoder and a photo encoder that embed into one space. It has no memory: a frame's
/// embedding depends on that frame alone.
#[derive(Module, Debug)]
pub struct TwinEncoders {
    sketch: Encoder,
    photo: Encoder,
    aligner: Option<Encoder>,
    frame_side: usize,
    photo_side: usize,
}

/// What training is shown.
pub struct Example {
    pub frame: Frame,
    pub alignment: Alignment,
    pub photo: PhotoPixels,
    /// In deviations from the usual, where the photo could be measured.
    pub traits: Option<[f32; TRAITS]>,
}

impl TwinEncoders {
    /// The loss of a batch, and the gradients of that and of the aligner's error. `loss` is given
    /// the frames and the photos, each as `[examples, embedding_size]` in rows of any length.
    pub fn differentiate(
        &self,
        examples: &[Example],
        loss: impl FnOnce(Tensor<2>, Tensor<2>) -> Tensor<1>,
    ) -> Result<(Tensor<1>, Gradients), EmbeddingError> {
        let mut frames = Pictures::of_frames(examples.iter().map(|it| &it.frame), self.frame_side);
        let photos = Pictures::of_photos(examples.iter().map(|it| &it.photo), self.photo_side);
        let (mut passes, mut errors) = (Vec::new(), Vec::new());
        let mut record = |encoder, pictures| {
            let (rows, unrecorded) = Encoder::record(encoder, pictures);
            passes.push((encoder, unrecorded));
            rows
        };
        if let Some(aligner) = &self.aligner {
            let found = record(aligner, frames.clone());
            let truth: Vec<_> = examples.iter().map(|it| it.alignment.numbers()).collect();
            // Absolute, so that between two readings of a drawing it picks the likelier.
            errors.push(
                (from_rows(&truth, &found.device()) - found.clone())
                    .abs()
                    .mean(),
            );
            frames = with_aligned(&frames, &alignments(found)?);
        }
        let loss = loss(record(&self.sketch, frames), record(&self.photo, photos));
        let mut gradients = errors
            .into_iter()
            .fold(loss.clone(), Tensor::add)
            .backward();
        for (encoder, unrecorded) in passes {
            encoder.complete(unrecorded, &mut gradients);
        }
        Ok((loss, gradients))
    }

    pub fn frozen(self, config: &TwinConfig) -> Twin {
        Twin {
            trait_weights: config.trait_weights,
            sketch_trunk: self.sketch.trunk(self.frame_side),
            photo_trunk: self.photo.trunk(self.photo_side),
            aligner_trunk: (self.aligner.as_ref())
                .and_then(|aligner| aligner.trunk(self.frame_side)),
            encoders: self,
        }
    }
}

/// Encoders whose weights no longer change.
pub struct Twin {
    pub encoders: TwinEncoders,
    sketch_trunk: Option<Trunk>,
    photo_trunk: Option<Trunk>,
    aligner_trunk: Option<Trunk>,
    trait_weights: Option<TraitWeights>,
}

impl Twin {
    pub fn embed_frames(&self, frames: &[Frame]) -> Result<Vec<Embedding>, EmbeddingError> {
        let encoders = &self.encoders;
        let mut frames = Pictures::of_frames(frames, encoders.frame_side).with_mirrored();
        if let Some(aligner) = &encoders.aligner {
            let align = |frames: &Pictures| {
                alignments(aligner.embed(frames.clone(), self.aligner_trunk.as_ref()))
            };
            let mut found = align(&frames)?;
            if enlarge_small(&mut frames, &found) {
                found = align(&frames)?;
            }
            frames = with_aligned(&frames, &found);
        }
        self.join_mirrored(
            encoders.sketch.embed(frames, self.sketch_trunk.as_ref()),
            false,
        )
    }

    pub fn embed_photos(&self, photos: &[PhotoPixels]) -> Result<Vec<Embedding>, EmbeddingError> {
        let photos = Pictures::of_photos(photos, self.encoders.photo_side).with_mirrored();
        self.join_mirrored(
            self.encoders.photo.embed(photos, self.photo_trunk.as_ref()),
            true,
        )
    }

    /// Joins the encodings of each picture and of its mirror image. A score is then the mean of two
    /// opinions whose errors differ, which ranks better than either.
    fn join_mirrored(
        &self,
        views: Tensor<2>,
        are_photos: bool,
    ) -> Result<Vec<Embedding>, EmbeddingError> {
        let weighed = |view| {
            with_unit_length(match self.trait_weights {
                Some(weight) => weight.apply(view, are_photos),
                None => view,
            })
        };
        let views: Vec<_> = read_rows(views)?.into_iter().map(weighed).collect();
        let (plain, mirrored) = views.split_at(views.len() / 2);
        let join = |(plain, mirrored): (&Embedding, &Embedding)| {
            with_unit_length([&plain[..], mirrored].concat())
        };
        Ok(plain.iter().zip(mirrored).map(join).collect())
    }
}

fn alignments(found: Tensor<2>) -> Result<Vec<Alignment>, EmbeddingError> {
    let numbers = read_rows(found)?.concat();
    let rows = numbers.as_chunks().0.iter().copied();
    Ok(rows.map(Alignment::from_numbers).collect())
}
