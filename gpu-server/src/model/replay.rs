//! Drawings and sketches as the frames that one model takes.

use anyhow::Result;
use rayon::prelude::*;
use sketchless_shared::drawing::Drawing;
use sketchless_shared::model::{Architecture, History};
use sketchless_shared::prepass::{Frame, rasterise};

use crate::data::episode::{self, Episode, FRAMES, PencilEpisode};
use crate::data::query::Query;
use crate::data::sketch::Page;
use crate::photo::Framing;

/// A drawing's history stops at this many times the usual length, which bounds a request's cost.
const LONGEST_HISTORY: usize = 2;

/// One drawing at the moments at which it is searched with.
pub struct Replay {
    /// Empty for a model with no memory.
    pub history: Vec<Frame>,
    pub moments: Vec<Moment>,
}

pub struct Moment {
    pub frame: Frame,
    /// How much of the history came before it.
    pub earlier: usize,
}

impl From<Frame> for Replay {
    fn from(frame: Frame) -> Self {
        Self {
            history: Vec::new(),
            moments: vec![Moment { frame, earlier: 0 }],
        }
    }
}

impl Replay {
    pub fn of_drawing(drawing: &Drawing, architecture: &Architecture) -> Self {
        Self::of_pen(drawing, &[FRAMES], architecture)
    }

    pub fn of_query(query: &Query, architecture: &Architecture, framing: Framing) -> Result<Self> {
        match (query, framing) {
            (Query::Drawing(drawing), _) => Ok(Self::of_drawing(drawing, architecture)),
            (Query::Picture(picture), Framing::Face) => {
                Ok(Self::of_drawing(&picture.traced(framing)?, architecture))
            }
            (Query::Picture(picture), Framing::Photo) => {
                Self::of_sketch(&picture.as_page()?, architecture)
            }
        }
    }

    /// The episode's finished sketch, in the form that the model was trained on.
    pub fn of_sketch(episode: &PencilEpisode, architecture: &Architecture) -> Result<Self> {
        match architecture {
            Architecture::Twin(twin) => Ok(rasterise(&episode.sketch.traced, twin.frame).into()),
            Architecture::B1 { .. } | Architecture::Slfir { .. } => {
                Self::of_pencil(episode, &[FRAMES], architecture)
            }
            _ => Ok(episode.sketch.page.frame(architecture.frame()).into()),
        }
    }

    /// At the frames `numbers`, which rise.
    pub fn of_episode(
        episode: &Episode,
        numbers: &[usize],
        architecture: &Architecture,
    ) -> Result<Self> {
        match episode {
            Episode::Pen(drawing) => Ok(Self::of_pen(drawing, numbers, architecture)),
            Episode::Pencil(pencil) => Self::of_pencil(pencil, numbers, architecture),
        }
    }

    fn of_pen(drawing: &Drawing, numbers: &[usize], architecture: &Architecture) -> Self {
        let (format, ink) = (architecture.frame(), drawing.ink_length());
        let cuts: Vec<f32> = architecture
            .history()
            .map_or(Vec::new(), |history| Self::cuts(history, 0.0, ink));
        let moment = |&number: &usize| Moment {
            frame: rasterise(&episode::drawn_by(drawing, number), format),
            earlier: cuts.partition_point(|&cut| cut < ink * (number as f32 / FRAMES as f32)),
        };
        Self {
            history: cuts
                .iter()
                .map(|&cut| rasterise(&drawing.first_ink(cut), format))
                .collect(),
            moments: numbers.iter().map(moment).collect(),
        }
    }

    /// The lengths short of `ink` at which a frame is kept, each `early` of an interval early.
    pub fn cuts(history: History, early: f32, ink: f32) -> Vec<f32> {
        (1..=LONGEST_HISTORY * FRAMES / history.stride)
            .map(|count| (count as f32 - early) * history.ink_a_frame)
            .take_while(|&cut| cut < ink)
            .collect()
    }

    fn of_pencil(
        episode: &PencilEpisode,
        numbers: &[usize],
        architecture: &Architecture,
    ) -> Result<Self> {
        let framed = |page: Page| match architecture {
            Architecture::Twin(twin) => rasterise(&page.traced(), twin.frame),
            _ => page.frame(architecture.frame()),
        };
        let frame = |&number: &usize| episode.page(number).map(framed);
        let kept: Vec<usize> = architecture.history().map_or(Vec::new(), |history| {
            (history.stride..FRAMES).step_by(history.stride).collect()
        });
        let moment = |number: &usize| {
            Ok(Moment {
                frame: frame(number)?,
                earlier: kept.partition_point(|kept| kept < number),
            })
        };
        Ok(Self {
            history: kept.par_iter().map(frame).collect::<Result<_>>()?,
            moments: numbers.par_iter().map(moment).collect::<Result<_>>()?,
        })
    }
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
        assert_eq!(Replay::cuts(history, 0.0, 1.5), [0.5, 1.0]);
        assert_eq!(Replay::cuts(history, 0.5, 1.5), [0.25, 0.75, 1.25]);
        assert_eq!(Replay::cuts(history, 0.0, 1e6).len(), 20);
    }
}
