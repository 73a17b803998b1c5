//! A dual encoder whose weights no longer change, and how its outputs become embeddings.
//!
//! An embedding is the shape of a picture, the shape of its mirror image, and then its meaning. A
//! score is thus the sum of opinions whose errors differ, which ranks better than any one.

use std::f32::consts::FRAC_1_SQRT_2;

use anyhow::{Context, Result};
use burn::tensor::DType;
use sketchless_core::embedding::{Embedding, add_scaled, similarity, with_unit_length};
use sketchless_core::model_input::{ModelInput, PhotoPixels};
use sketchless_core::words::Description;

use super::alignment::{enlarge_small, with_aligned};
use super::batch::{PHOTO_CHANNELS, Pictures};
use super::config::DualEncoderConfig;
use super::cpu::CpuLayers;
use super::meaning::MeaningEncoders;
use super::network::{DualEncoder, alignments};
use crate::network::{ByHead, Encoders, present_frames};
use crate::rows::{numbers, read_rows};
use crate::teacher::Teacher;
use crate::weights::weights_of;

pub struct FrozenDualEncoder {
    config: DualEncoderConfig,
    encoders: DualEncoder,
    sketch_on_cpu: Option<CpuLayers>,
    photo_on_cpu: Option<CpuLayers>,
    aligner_on_cpu: Option<CpuLayers>,
    meaning: Option<MeaningEncoders>,
    damping: Vec<f32>,
}

impl FrozenDualEncoder {
    pub fn new(
        config: &DualEncoderConfig,
        encoders: DualEncoder,
        teacher: Option<Teacher>,
    ) -> Self {
        let (aligner, meaning) = (encoders.aligner.as_ref(), encoders.meaning.as_ref());
        Self {
            config: config.clone(),
            sketch_on_cpu: encoders.sketch.cpu_layers(encoders.frame_side),
            photo_on_cpu: encoders.photo.cpu_layers(encoders.photo_side),
            aligner_on_cpu: aligner.and_then(|aligner| aligner.cpu_layers(encoders.frame_side)),
            meaning: meaning.map(|meaning| MeaningEncoders::new(meaning, teacher)),
            damping: (encoders.damping.as_ref()).map_or(Vec::new(), |rows| numbers(rows.val())),
            encoders,
        }
    }

    /// Both shapes, with unit length together.
    fn joined_shapes(&self, views: [&Embedding; 2], is_photo: bool) -> Embedding {
        let weighed = |view: &Embedding| match self.config.trait_weights {
            Some(weights) => with_unit_length(weights.apply(view.clone(), is_photo)),
            None => with_unit_length(view.clone()),
        };
        with_unit_length(views.map(weighed).concat())
    }

    fn damped(&self, mut embedding: Embedding) -> Embedding {
        for row in self.damping.chunks(embedding.len()) {
            let overlap = similarity(row, &embedding);
            add_scaled(&mut embedding, row, -overlap);
        }
        embedding
    }

    /// The parts keep their lengths, which say how much the drawing shows so far.
    fn joined_frames(&self, views: [&Embedding; 2]) -> Embedding {
        let Some(meaning) = &self.config.meaning else {
            return self.joined_shapes(views, false);
        };
        let size = self.config.encoder.embedding_size;
        let mut joined = vec![0.0; 2 * size + meaning.size];
        for (place, view) in views.into_iter().enumerate() {
            let meaning_scale = meaning.ink_weight * FRAC_1_SQRT_2 / (meaning.size as f32).sqrt();
            add_scaled(
                &mut joined[place * size..],
                &view[..size],
                (size as f32).sqrt().recip(),
            );
            add_scaled(&mut joined[2 * size..], &view[size..], meaning_scale);
        }
        joined
    }
}

/// Takes the rows of some pictures followed by those of their mirror images.
fn with_mirror_images(rows: &[Embedding]) -> impl Iterator<Item = [&Embedding; 2]> {
    let (plain, mirrored) = rows.split_at(rows.len() / 2);
    plain.iter().zip(mirrored).map(Into::into)
}

impl Encoders for FrozenDualEncoder {
    fn embed_inputs(&self, inputs: &[ModelInput]) -> Result<ByHead> {
        let queries = self.embed_queries(inputs)?.into_iter().flatten();
        Ok(vec![queries.map(with_unit_length).collect()])
    }

    fn embed_queries(&self, inputs: &[ModelInput]) -> Result<ByHead> {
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
        let rows = read_rows(encoders.sketch.embed(frames, self.sketch_on_cpu.as_ref()))?;
        Ok(vec![
            with_mirror_images(&rows)
                .map(|views| self.damped(self.joined_frames(views)))
                .collect(),
        ])
    }

    fn embed_photos(&self, photos: &[PhotoPixels]) -> Result<ByHead> {
        let (encoders, side) = (&self.encoders, self.encoders.photo_side);
        let pictures = Pictures::of_photos(photos, side).with_mirrored();
        let rows = read_rows(encoders.photo.embed(pictures, self.photo_on_cpu.as_ref()))?;
        let shapes = with_mirror_images(&rows).map(|views| self.joined_shapes(views, true));
        let Some(meaning) = &self.meaning else {
            return Ok(vec![shapes.collect()]);
        };
        let colours = photos
            .iter()
            .map(|it| &it.0[PHOTO_CHANNELS * side * side..]);
        let parts = shapes.zip(meaning.embed_photos(&Vec::from_iter(colours))?);
        Ok(vec![
            parts
                .map(|(shape, meaning)| with_unit_length([shape, meaning].concat()))
                .collect(),
        ])
    }

    fn embed_words(&self, description: &Description) -> Result<Embedding> {
        let meaning = self.meaning.as_ref().zip(self.config.meaning.as_ref());
        let (meaning, config) = meaning.context("the model has no words")?;
        let shapes = 2 * self.config.encoder.embedding_size;
        let mut embedding = vec![0.0; shapes + config.size];
        add_scaled(
            &mut embedding[shapes..],
            &meaning.embed_words(description)?,
            config.words_weight,
        );
        Ok(embedding)
    }

    fn weights(&self) -> Result<Vec<u8>> {
        weights_of(&self.encoders, DType::F16)
    }
}
