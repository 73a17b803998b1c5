//! The frames of one drawing, first to last.

pub mod export;
mod folder;
mod generator;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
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
        let sketch = Sketch::load(path)?;
        let repainting = Repainting::of(&sketch.page, order).with_context(|| {
            format!(
                "the lines of {} are too short or faint to repaint; scan it darker, or leave it out",
                path.display()
            )
        })?;
        let frames = Frames::Generated(repainting, path.into());
        Ok(Self { sketch, frames })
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
