use burn::prelude::*;

use serde::{Deserialize, Serialize};

use super::{EmbeddingError, Encoder, EncoderConfig, PhotoPixels, read_rows};
use crate::embedding::Embedding;
use crate::prepass::{self, Frame, FrameFormat};

const PHOTO_CHANNELS: usize = 3;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TwinConfig {
    pub frame: FrameFormat,
    pub photo_side: usize,
    pub encoder: EncoderConfig,
}

impl TwinConfig {
    pub fn init(&self, device: &Device) -> TwinEncoders {
        TwinEncoders {
            sketch: self
                .encoder
                .init(prepass::CHANNELS, self.frame.side, device),
            photo: self.encoder.init(PHOTO_CHANNELS, self.photo_side, device),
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
    frame_side: usize,
    photo_side: usize,
}

impl TwinEncoders {
    /// What training optimises: one view of each frame and of each photo.
    ///
    /// # Shapes
    /// `[frames, embedding_size]` and `[photos, embedding_size]`
    pub fn forward(
        &self,
        frames: &[Frame],
        photos: &[PhotoPixels],
        device: &Device,
    ) -> (Tensor<2>, Tensor<2>) {
        (
            self.sketch.forward(self.frame_batch(frames, device)),
            self.photo.forward(self.photo_batch(photos, device)),
        )
    }

    pub fn embed_frames(
        &self,
        frames: &[Frame],
        device: &Device,
    ) -> Result<Vec<Embedding>, EmbeddingError> {
        embed_with_mirror(&self.sketch, self.frame_batch(frames, device))
    }

    pub fn embed_photos(
        &self,
        photos: &[PhotoPixels],
        device: &Device,
    ) -> Result<Vec<Embedding>, EmbeddingError> {
        embed_with_mirror(&self.photo, self.photo_batch(photos, device))
    }

    fn frame_batch(&self, frames: &[Frame], device: &Device) -> Tensor<4> {
        let ink: Vec<f32> = frames
            .iter()
            .flat_map(|frame| &frame.0)
            .map(|&ink| f32::from(ink) / 255.0)
            .collect();
        let shape = [
            frames.len(),
            prepass::CHANNELS,
            self.frame_side,
            self.frame_side,
        ];
        Tensor::from_data(TensorData::new(ink, shape), device)
    }

    fn photo_batch(&self, photos: &[PhotoPixels], device: &Device) -> Tensor<4> {
        let shape = [
            photos.len(),
            PHOTO_CHANNELS,
            self.photo_side,
            self.photo_side,
        ];
        let mut planes = Vec::with_capacity(shape.iter().product());
        for photo in photos {
            let (pixels, _) = photo.0.as_chunks::<PHOTO_CHANNELS>();
            for channel in 0..PHOTO_CHANNELS {
                planes.extend(
                    pixels
                        .iter()
                        .map(|pixel| f32::from(pixel[channel]) / 127.5 - 1.0),
                );
            }
        }
        Tensor::from_data(TensorData::new(planes, shape), device)
    }
}

/// Joins the encodings of each picture and of its mirror image. A score is then the mean of two
/// opinions whose errors differ, which ranks better than either.
fn embed_with_mirror(
    encoder: &Encoder,
    pictures: Tensor<4>,
) -> Result<Vec<Embedding>, EmbeddingError> {
    let views = encoder.forward(Tensor::cat(vec![pictures.clone(), pictures.flip([3])], 0));
    let views = read_rows(views * std::f32::consts::FRAC_1_SQRT_2)?;
    let (plain, mirrored) = views.split_at(views.len() / 2);
    let pairs = plain.iter().zip(mirrored);
    Ok(pairs
        .map(|(plain, mirrored)| [&plain[..], mirrored].concat())
        .collect())
}
