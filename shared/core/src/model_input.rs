//! What a model is shown of a drawing or a photo.

use serde::{Deserialize, Serialize};

use crate::drawing::Drawing;
use crate::prepass::{Frame, FrameFormat, rasterise};

/// The frames of an episode are numbered from 1 to this.
pub const FRAMES: usize = 70;
/// A drawing's history stops at this many times the usual length, which bounds a request's cost.
const LONGEST_HISTORY: usize = 2;

/// A framed photo, by row, then column, then red, green and blue. For a model with a
/// [`InputFormat::meaning_side`], a second picture of that side follows the first.
#[derive(Debug, Clone, PartialEq)]
pub struct PhotoPixels(pub Vec<u8>);

/// All that is needed to prepare a model's inputs.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct InputFormat {
    pub frame: FrameFormat,
    pub history: Option<History>,
    pub sketch: SketchForm,
    pub photo_side: usize,
    /// Whether a photo's green channel is replaced by the person's silhouette.
    pub silhouette: bool,
    /// The side of the picture in full colour from which a model reads what the photo shows.
    pub meaning_side: Option<usize>,
}

/// The form in which a model was trained on pictures of sketches.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum SketchForm {
    /// The sketch's lines are traced, and drawn as a pen would draw them.
    Traced,
    /// The last frame of the episode that is generated from the sketch.
    LastFrame,
    /// The picture as it is.
    Picture,
}

/// Which earlier frames a sequence model sees before the present one.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct History {
    /// An episode of pictures keeps every frame whose number is a multiple of this.
    pub stride: usize,
    /// A drawing keeps one frame after each such length of ink, in canvas widths.
    pub ink_a_frame: f32,
}

impl History {
    /// The lengths of ink, up to `ink`, at which a frame is kept. `early` moves each one back by
    /// that share of an interval.
    pub fn cuts(self, early: f32, ink: f32) -> Vec<f32> {
        (1..=LONGEST_HISTORY * FRAMES / self.stride)
            .map(|count| (count as f32 - early) * self.ink_a_frame)
            .take_while(|&cut| cut < ink)
            .collect()
    }
}

/// One drawing at each moment at which it is embedded. A search has one moment.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct ModelInput {
    /// The earlier frames, for a model that takes them.
    pub history: Vec<Frame>,
    pub moments: Vec<Moment>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Moment {
    pub frame: Frame,
    /// How many frames of the history came before it.
    pub earlier: usize,
}

impl From<Frame> for ModelInput {
    fn from(frame: Frame) -> Self {
        Self {
            history: Vec::new(),
            moments: vec![Moment { frame, earlier: 0 }],
        }
    }
}

impl ModelInput {
    pub fn of_drawing(drawing: &Drawing, format: InputFormat) -> Self {
        Self::of_drawing_at(drawing, &[FRAMES], format)
    }

    /// Makes one moment for each of the episode's frames `numbers`, which must be in rising order.
    pub fn of_drawing_at(drawing: &Drawing, numbers: &[usize], format: InputFormat) -> Self {
        let ink = drawing.ink_length();
        let cuts = (format.history).map_or(Vec::new(), |history| history.cuts(0.0, ink));
        let moment = |&number: &usize| Moment {
            frame: rasterise(&drawn_by(drawing, number), format.frame),
            earlier: cuts.partition_point(|&cut| cut < ink * (number as f32 / FRAMES as f32)),
        };
        let earlier_frame = |&cut: &f32| rasterise(&drawing.first_ink(cut), format.frame);
        Self {
            history: cuts.iter().map(earlier_frame).collect(),
            moments: numbers.iter().map(moment).collect(),
        }
    }
}

/// The part of a drawing that frame `number` of its episode shows.
pub fn drawn_by(drawing: &Drawing, number: usize) -> Drawing {
    drawing.prefix(number as f32 / FRAMES as f32)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_frame_is_cut_at_each_length_of_ink_up_to_a_limit() {
        let history = History {
            stride: 7,
            ink_a_frame: 0.5,
        };
        assert_eq!(history.cuts(0.0, 1.5), [0.5, 1.0]);
        assert_eq!(history.cuts(0.5, 1.5), [0.25, 0.75, 1.25]);
        assert_eq!(history.cuts(0.0, 1e6).len(), 20);
    }
}
