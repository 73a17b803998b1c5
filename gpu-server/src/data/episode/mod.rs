//! The frames of one drawing, first to last.

pub mod export;
mod folder;
mod generator;

use std::path::{Path, PathBuf};

use anyhow::Result;
use sketchless_shared::drawing::Drawing;

use super::hand::Habit;
use super::sketch::{Page, Sketch};
use folder::FrameFolder;
use generator::Repainting;

/// Frames are numbered from 1 to this.
pub const FRAMES: usize = 70;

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
    /// From the sketch in this file.
    Generated(Repainting, PathBuf),
    ReadyMade(FrameFolder),
}

impl Episode {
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
    pub fn open(path: &Path, order: Habit) -> Result<Self> {
        if path.is_dir() {
            let (folder, sketch) = FrameFolder::open(path)?;
            let frames = Frames::ReadyMade(folder);
            return Ok(Self { sketch, frames });
        }
        Ok(Self::generate(Sketch::load(path)?, path, order))
    }

    pub fn generate(sketch: Sketch, file: &Path, order: Habit) -> Self {
        let frames = Frames::Generated(Repainting::of(&sketch, order), file.into());
        Self { sketch, frames }
    }

    /// Whether it came as more or fewer frames than an episode has.
    pub fn is_spread(&self) -> bool {
        matches!(&self.frames, Frames::ReadyMade(folder) if folder.count() != FRAMES)
    }

    pub fn page(&self, number: usize) -> Result<Page> {
        match &self.frames {
            Frames::Generated(repainting, _) => Ok(repainting.frame(&self.sketch.page, number)),
            Frames::ReadyMade(folder) => folder.frame(number),
        }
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

pub fn drawn_by(drawing: &Drawing, number: usize) -> Drawing {
    drawing.prefix(number as f32 / FRAMES as f32)
}
