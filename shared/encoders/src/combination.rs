//! How the encoders' outputs become embeddings.
//!
//! An embedding is the shape of a picture, the shape of its mirror image, and then its meaning. A
//! score is thus the sum of opinions whose errors differ, which ranks better than any one.

use std::f32::consts::FRAC_1_SQRT_2;

use anyhow::Result;
use serde::{Deserialize, Serialize};
use sketchless_core::embedding::{Embedding, add_scaled, similarity, with_unit_length};
use sketchless_core::model_input::PhotoPixels;

use crate::alignment::{alignments, enlarge_small, with_aligned};
use crate::packed;
use crate::pictures::{PHOTO_CHANNELS, Pictures};
use crate::traits::TraitWeights;

#[derive(Debug, thiserror::Error)]
#[error("the model gave numbers that are not finite")]
pub struct NotFinite;

/// One of the three encoders of shape, on whatever device.
pub trait PictureEncoder {
    fn embed_pictures(&self, pictures: Pictures) -> Result<Vec<Embedding>>;
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Combination {
    pub shape_size: usize,
    pub trait_weights: Option<TraitWeights>,
    pub meaning: Option<MeaningShares>,
    /// A drawing's embedding loses its projection on each row of this.
    #[serde(with = "packed::floats")]
    pub damping: Vec<f32>,
}

/// What the meaning of the ink and that of the words count for, where the ink's shape counts for 1.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct MeaningShares {
    pub size: usize,
    pub ink_weight: f32,
    pub words_weight: f32,
}

impl Combination {
    /// The embeddings have the length that weighs the ink rightly against words.
    pub fn embed_frames<Encoder: PictureEncoder + ?Sized>(
        &self,
        frames: Pictures,
        aligner: Option<&Encoder>,
        sketch: &Encoder,
    ) -> Result<Vec<Embedding>> {
        let mut frames = frames.with_mirrored();
        if let Some(aligner) = aligner {
            let align = |frames: &Pictures| {
                anyhow::Ok(alignments(&aligner.embed_pictures(frames.clone())?))
            };
            let mut found = align(&frames)?;
            if enlarge_small(&mut frames, &found) {
                found = align(&frames)?;
            }
            frames = with_aligned(&frames, &found);
        }
        let rows = sketch.embed_pictures(frames)?;
        Ok(with_mirror_images(&rows)
            .map(|views| self.damped(self.joined_frames(views)))
            .collect())
    }

    /// `meanings` embeds the photos' second pictures, and gives nothing for a model with no meaning.
    pub fn embed_photos(
        &self,
        photos: &[PhotoPixels],
        side: usize,
        shape: &dyn PictureEncoder,
        meanings: impl FnOnce(&[&[u8]]) -> Option<Result<Vec<Embedding>>>,
    ) -> Result<Vec<Embedding>> {
        let rows = shape.embed_pictures(Pictures::of_photos(photos, side).with_mirrored())?;
        let shapes = with_mirror_images(&rows).map(|views| self.joined_shapes(views, true));
        let colours = photos
            .iter()
            .map(|it| &it.0[PHOTO_CHANNELS * side * side..]);
        let joined =
            |(shape, meaning)| with_unit_length([shape, with_unit_length(meaning)].concat());
        Ok(match meanings(&Vec::from_iter(colours)).transpose()? {
            Some(meanings) => shapes.zip(meanings).map(joined).collect(),
            None => shapes.collect(),
        })
    }

    /// `None` for a model with no meaning.
    pub fn embed_words(&self, meaning: &[f32]) -> Option<Embedding> {
        let (shares, shapes) = (self.meaning?, 2 * self.shape_size);
        let mut embedding = vec![0.0; shapes + shares.size];
        add_scaled(&mut embedding[shapes..], meaning, shares.words_weight);
        Some(embedding)
    }

    /// Both shapes, with unit length together.
    fn joined_shapes(&self, views: [&Embedding; 2], is_photo: bool) -> Embedding {
        let weighed = |view: &Embedding| match self.trait_weights {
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
        let Some(meaning) = &self.meaning else {
            return self.joined_shapes(views, false);
        };
        let size = self.shape_size;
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
