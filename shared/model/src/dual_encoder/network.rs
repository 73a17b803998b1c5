use anyhow::Result;
use burn::prelude::*;
use burn::tensor::{DType, Gradients};
use sketchless_core::embedding::{Embedding, with_unit_length};
use sketchless_core::model_input::{ModelInput, PhotoPixels};
use sketchless_core::prepass::Frame;

use super::alignment::{Alignment, enlarge_small, with_aligned};
use super::batch::Pictures;
use super::cpu::CpuLayers;
use super::encoder::Encoder;
use super::traits::{TRAITS, TraitWeights};
use crate::network::{ByHead, Encoders, present_frames};
use crate::rows::{from_rows, read_rows};
use crate::weights::weights_of;

/// A sketch encoder and a photo encoder that embed into one space. It has no memory: a frame's
/// embedding depends on that frame alone.
#[derive(Module, Debug)]
pub struct DualEncoder {
    pub(super) sketch: Encoder,
    pub(super) photo: Encoder,
    pub(super) aligner: Option<Encoder>,
    pub(super) frame_side: usize,
    pub(super) photo_side: usize,
}

/// What training is shown.
pub struct Example {
    pub frame: Frame,
    pub alignment: Alignment,
    pub photo: PhotoPixels,
    /// In standard deviations from the mean, or `None` if the photo could not be measured.
    pub traits: Option<[f32; TRAITS]>,
}

impl DualEncoder {
    /// The loss of a batch, and the gradients of that and of the aligner's error. `loss` is given
    /// the frames and the photos, each as `[examples, embedding_size]` in rows of any length.
    pub fn differentiate(
        &self,
        examples: &[Example],
        loss: impl FnOnce(Tensor<2>, Tensor<2>) -> Tensor<1>,
    ) -> Result<(Tensor<1>, Gradients)> {
        let mut frames = Pictures::of_frames(examples.iter().map(|it| &it.frame), self.frame_side);
        let photos = Pictures::of_photos(examples.iter().map(|it| &it.photo), self.photo_side);
        let (mut passes, mut errors) = (Vec::new(), Vec::new());
        let mut record = |encoder, pictures| {
            let (rows, pending) = Encoder::record(encoder, pictures);
            passes.push((encoder, pending));
            rows
        };
        if let Some(aligner) = &self.aligner {
            let found = record(aligner, frames.clone());
            let truth: Vec<_> = examples.iter().map(|it| it.alignment.numbers()).collect();
            // The error is absolute, so that the aligner picks the likelier of two readings of a drawing.
            let error = from_rows(&truth, &found.device()) - found.clone();
            errors.push(error.abs().mean());
            frames = with_aligned(&frames, &alignments(found)?);
        }
        let loss = loss(record(&self.sketch, frames), record(&self.photo, photos));
        let total = errors.into_iter().fold(loss.clone(), Tensor::add);
        let mut gradients = total.backward();
        for (encoder, pending) in passes {
            encoder.complete(pending, &mut gradients);
        }
        Ok((loss, gradients))
    }

    pub fn frozen(self, trait_weights: Option<TraitWeights>) -> FrozenDualEncoder {
        FrozenDualEncoder {
            trait_weights,
            sketch_on_cpu: self.sketch.cpu_layers(self.frame_side),
            photo_on_cpu: self.photo.cpu_layers(self.photo_side),
            aligner_on_cpu: (self.aligner.as_ref())
                .and_then(|aligner| aligner.cpu_layers(self.frame_side)),
            encoders: self,
        }
    }
}

/// Encoders whose weights no longer change.
pub struct FrozenDualEncoder {
    encoders: DualEncoder,
    sketch_on_cpu: Option<CpuLayers>,
    photo_on_cpu: Option<CpuLayers>,
    aligner_on_cpu: Option<CpuLayers>,
    trait_weights: Option<TraitWeights>,
}

impl Encoders for FrozenDualEncoder {
    fn embed_inputs(&self, inputs: &[ModelInput]) -> Result<ByHead> {
        let encoders = &self.encoders;
        let mut frames =
            Pictures::of_frames(present_frames(inputs), encoders.frame_side).with_mirrored();
        if let Some(aligner) = &encoders.aligner {
            let align = |frames: &Pictures| {
                alignments(aligner.embed(frames.clone(), self.aligner_on_cpu.as_ref()))
            };
            let mut found = align(&frames)?;
            if enlarge_small(&mut frames, &found) {
                found = align(&frames)?;
            }
            frames = with_aligned(&frames, &found);
        }
        let views = encoders.sketch.embed(frames, self.sketch_on_cpu.as_ref());
        self.join_mirrored(views, false)
    }

    fn embed_photos(&self, photos: &[PhotoPixels]) -> Result<ByHead> {
        let encoders = &self.encoders;
        let photos = Pictures::of_photos(photos, encoders.photo_side).with_mirrored();
        let views = encoders.photo.embed(photos, self.photo_on_cpu.as_ref());
        self.join_mirrored(views, true)
    }

    fn weights(&self) -> Result<Vec<u8>> {
        weights_of(&self.encoders, DType::F16)
    }
}

impl FrozenDualEncoder {
    /// Joins the encodings of each picture and of its mirror image. A score is then the mean of two
    /// opinions whose errors differ, which ranks better than either.
    fn join_mirrored(&self, views: Tensor<2>, are_photos: bool) -> Result<ByHead> {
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
        Ok(vec![plain.iter().zip(mirrored).map(join).collect()])
    }
}

fn alignments(found: Tensor<2>) -> Result<Vec<Alignment>> {
    let numbers = read_rows(found)?.concat();
    let rows = numbers.as_chunks().0.iter().copied();
    Ok(rows.map(Alignment::from_numbers).collect())
}
