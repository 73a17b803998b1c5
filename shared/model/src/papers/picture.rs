use sketchless_core::model_input::{InputFormat, ModelInput, PhotoPixels, SketchForm};
use sketchless_core::prepass;
use sketchless_core::prepass::{Frame, FrameFormat};

use crate::network::present_frames;

/// What the papers' networks take: they treat a sketch and a photo alike.
#[derive(Debug, Clone, Copy)]
pub enum Picture<'a> {
    Photo(&'a PhotoPixels),
    /// Seen as dark lines on white, placed as on the canvas.
    Frame(&'a Frame),
}

impl<'a> Picture<'a> {
    pub fn of_photos(photos: &'a [PhotoPixels]) -> Vec<Self> {
        photos.iter().map(Self::Photo).collect()
    }

    pub fn of_inputs(inputs: &'a [ModelInput]) -> Vec<Self> {
        present_frames(inputs).map(Self::Frame).collect()
    }

    /// Red, green and blue, row by row.
    pub fn pixels(self) -> Vec<[u8; 3]> {
        match self {
            Self::Photo(photo) => photo.0.as_chunks().0.to_vec(),
            Self::Frame(Frame(ink)) => ink[..ink.len() / prepass::CHANNELS]
                .iter()
                .map(|ink| [255 - ink; 3])
                .collect(),
        }
    }
}

/// The papers' models take plain photos of the same size as their frames.
pub fn paper_input(frame: FrameFormat, sketch: SketchForm) -> InputFormat {
    InputFormat {
        frame,
        history: None,
        sketch,
        photo_side: frame.side,
        silhouette: false,
        meaning_side: None,
    }
}
