use std::path::{Path, PathBuf};

use anyhow::Result;
use rayon::prelude::*;
use sketchless_core::drawing::Drawing;
use sketchless_core::model_input::{FRAMES, InputFormat, ModelInput, Moment, SketchForm, drawn_by};
use sketchless_core::prepass::rasterise;

use super::folder::FrameFolder;
use super::generator::RevealMask;
use crate::sketch::{Page, Sketch};
use crate::stroke_order::StrokeOrder;

pub enum Episode {
    /// Frame t holds the first t/70 of the ink.
    Pen(Drawing),
    Pencil(PencilEpisode),
}

pub struct PencilEpisode {
    pub sketch: Sketch,
    frames: Frames,
}

enum Frames {
    /// The frames are generated from the sketch in this file.
    Generated(RevealMask, PathBuf),
    ReadyMade(FrameFolder),
}

impl Episode {
    /// Makes one moment for each of the frames `numbers`, which must be in rising order.
    pub fn model_input(&self, numbers: &[usize], format: InputFormat) -> Result<ModelInput> {
        match self {
            Self::Pen(drawing) => Ok(ModelInput::of_drawing_at(drawing, numbers, format)),
            Self::Pencil(pencil) => pencil.model_input(numbers, format),
        }
    }

    pub fn page(&self, number: usize) -> Result<Page> {
        match self {
            Self::Pen(drawing) => Ok(Page::inked(&drawn_by(drawing, number))),
            Self::Pencil(pencil) => pencil.page(number),
        }
    }

    /// The file that holds a frame, if one does.
    pub fn file(&self, number: usize) -> Option<&Path> {
        match self {
            Self::Pencil(PencilEpisode {
                frames: Frames::ReadyMade(folder),
                ..
            }) => Some(folder.file(number)),
            _ => None,
        }
    }
}

impl PencilEpisode {
    /// `path` is a sketch, which is repainted in `order`, or a folder of frames.
    pub fn open(path: &Path, order: StrokeOrder) -> Result<Self> {
        if path.is_dir() {
            let (folder, sketch) = FrameFolder::open(path)?;
            let frames = Frames::ReadyMade(folder);
            return Ok(Self { sketch, frames });
        }
        Ok(Self::generate(Sketch::load(path)?, path, order))
    }

    pub fn generate(sketch: Sketch, file: &Path, order: StrokeOrder) -> Self {
        let frames = Frames::Generated(RevealMask::of(&sketch, order), file.into());
        Self { sketch, frames }
    }

    /// Whether its folder holds more or fewer frames than an episode has.
    pub fn has_other_frame_count(&self) -> bool {
        matches!(&self.frames, Frames::ReadyMade(folder) if folder.count() != FRAMES)
    }

    pub fn page(&self, number: usize) -> Result<Page> {
        match &self.frames {
            Frames::Generated(mask, _) => Ok(mask.frame(&self.sketch.page, number)),
            Frames::ReadyMade(folder) => folder.frame(number),
        }
    }

    /// The finished sketch, in the form that the model was trained on.
    pub fn finished_input(&self, format: InputFormat) -> Result<ModelInput> {
        match format.sketch {
            SketchForm::Traced => Ok(rasterise(&self.sketch.traced, format.frame).into()),
            SketchForm::LastFrame => self.model_input(&[FRAMES], format),
            SketchForm::Picture => Ok(self.sketch.page.frame(format.frame).into()),
        }
    }

    fn model_input(&self, numbers: &[usize], format: InputFormat) -> Result<ModelInput> {
        let framed = |page: Page| match format.sketch {
            SketchForm::Traced => rasterise(&page.traced(), format.frame),
            _ => page.frame(format.frame),
        };
        let frame = |&number: &usize| self.page(number).map(framed);
        let kept: Vec<usize> = format.history.map_or(Vec::new(), |history| {
            (history.stride..FRAMES).step_by(history.stride).collect()
        });
        let moment = |number: &usize| {
            Ok(Moment {
                frame: frame(number)?,
                earlier: kept.partition_point(|kept| kept < number),
            })
        };
        Ok(ModelInput {
            history: kept.par_iter().map(frame).collect::<Result<_>>()?,
            moments: numbers.par_iter().map(moment).collect::<Result<_>>()?,
        })
    }

    pub fn finished_file(&self) -> &Path {
        match &self.frames {
            Frames::Generated(_, sketch) => sketch,
            Frames::ReadyMade(folder) => folder.file(FRAMES),
        }
    }
}

/// The sketch at `path`, or the last frame of the folder there.
pub fn finished_sketch(path: &Path) -> Result<Sketch> {
    match path.is_dir() {
        true => Ok(FrameFolder::open(path)?.1),
        false => Sketch::load(path),
    }
}
