//! The weights of a dual encoder, and their gradients.

use anyhow::Result;
use burn::module::Param;
use burn::prelude::*;
use burn::tensor::Gradients;
use sketchless_core::embedding::Embedding;
use sketchless_core::model_input::PhotoPixels;
use sketchless_core::prepass::Frame;
use sketchless_encoders::Pictures;
use sketchless_encoders::alignment::{Alignment, alignments, with_aligned};

use super::encoder::Encoder;
use super::meaning::Meaning;
use crate::rows::{from_rows, read_rows};

/// A sketch encoder and a photo encoder that embed into one space. It has no memory: a frame's
/// embedding depends on that frame alone.
#[derive(Module, Debug)]
pub struct DualEncoder {
    /// Gives the numbers for shape, and then those for meaning.
    pub(super) sketch: Encoder,
    pub(super) photo: Encoder,
    pub(super) aligner: Option<Encoder>,
    /// It is distilled from the teacher beforehand, and stays as it is while the rest is trained.
    pub meaning: Option<Meaning>,
    /// What all plain doodles have in common. A drawing's embedding loses its projection on each
    /// row, so that the same few photos do not answer every circle with two dots.
    pub damping: Option<Param<Tensor<2>>>,
    pub(super) frame_side: usize,
    pub(super) photo_side: usize,
}

/// What training is shown.
pub struct Example {
    pub frame: Frame,
    pub alignment: Alignment,
    pub photo: PhotoPixels,
    /// What the photo shows, for a model with a [`Meaning`].
    pub meaning: Option<Embedding>,
}

impl DualEncoder {
    /// The loss of a batch, and the gradients of that and of the aligner's error. `loss` is given
    /// a row of any length for each frame, and one for the shape of each photo.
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
            frames = with_aligned(&frames, &alignments(&read_rows(found)?));
        }
        let loss = loss(record(&self.sketch, frames), record(&self.photo, photos));
        let total = errors.into_iter().fold(loss.clone(), Tensor::add);
        let mut gradients = total.backward();
        for (encoder, pending) in passes {
            encoder.complete(pending, &mut gradients);
        }
        Ok((loss, gradients))
    }
}
