use burn::prelude::*;
use burn::tensor::TensorReadError;
use serde::{Deserialize, Serialize};

use super::{Encoder, EncoderConfig};
use crate::embedding::Embedding;
use crate::prepass::{self, Frame, FrameFormat};

const PHOTO_CHANNELS: usize = 3;

/// A framed photo, by row, then column, then red, green and blue.
#[derive(Debug, Clone, PartialEq)]
pub struct PhotoPixels(pub Vec<u8>);

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Architecture {
    pub frame: FrameFormat,
    pub photo_side: usize,
    pub encoder: EncoderConfig,
}

impl Architecture {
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
    /// # Shapes
    /// `[frames, embedding_size]`
    pub fn forward_frames(&self, frames: &[Frame], device: &Device) -> Tensor<2> {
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
        self.sketch
            .forward(Tensor::from_data(TensorData::new(ink, shape), device))
    }

    /// # Shapes
    /// `[photos, embedding_size]`
    pub fn forward_photos(&self, photos: &[PhotoPixels], device: &Device) -> Tensor<2> {
        let shape = [
            photos.len(),
            PHOTO_CHANNELS,
            self.photo_side,
            self.photo_side,
        ];
        let mut planes = Vec::with_capacity(shape.iter().product());
        for photo in photos {
            for channel in 0..PHOTO_CHANNELS {
                let (pixels, _) = photo.0.as_chunks::<PHOTO_CHANNELS>();
                planes.extend(
                    pixels
                        .iter()
                        .map(|pixel| f32::from(pixel[channel]) / 127.5 - 1.0),
                );
            }
        }
        self.photo
            .forward(Tensor::from_data(TensorData::new(planes, shape), device))
    }
}

#[derive(Debug, thiserror::Error)]
pub enum EmbeddingError {
    #[error(transparent)]
    Unreadable(#[from] TensorReadError),
    #[error("the model gave numbers that are not finite")]
    NotFinite,
}

/// Brings a batch of embeddings back from its device.
pub fn read_embeddings(batch: Tensor<2>) -> Result<Vec<Embedding>, EmbeddingError> {
    let [_, size] = batch.dims();
    let values = batch.try_into_vec_as::<f32>()?;
    if !values.iter().all(|value| value.is_finite()) {
        return Err(EmbeddingError::NotFinite);
    }
    Ok(values.chunks(size).map(<[f32]>::to_vec).collect())
}
