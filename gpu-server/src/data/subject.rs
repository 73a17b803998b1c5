//! A photo with all that can be drawn from, as the default model trains on it.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use sketchless_shared::drawing::Drawing;

use super::likeness::Likeness;
use super::tracing;
use crate::photo::face::mark_silhouette;
use crate::photo::{Cutout, Lens, Region};

/// How much is kept around a head, for a view that is tilted or zoomed out.
const MARGIN: f32 = 0.1;

/// Its drawings lie over the whole photo, with their strongest strokes first.
pub struct Subject {
    pub path: PathBuf,
    pub whole: Cutout,
    /// These two are of the largest face.
    pub head: Option<Cutout>,
    pub likeness: Option<Likeness>,
    pub sketches: Vec<Drawing>,
    /// Empty unless there is nothing else to draw from.
    pub edges: Drawing,
}

impl Subject {
    pub fn load(path: &Path, sketches: Vec<Drawing>, lens: Lens) -> Result<Self> {
        let photo = lens.framing.load(path)?;
        // Larger than the network takes, so that a zoomed view stays sharp.
        let stored_side = lens.side as u32 * 5 / 4;
        let face = lens.framing.faces(&photo).into_iter().next();
        let likeness = face.and_then(|face| Likeness::of(&photo, &face));
        let edges = match likeness.is_none() && sketches.is_empty() {
            true => tracing::trace_photo(&photo)?,
            false => Drawing::default(),
        };
        let cut = |region: Region, margin: f32| {
            let mut cutout = region.cut(&photo, margin, stored_side);
            if lens.silhouette {
                mark_silhouette(&mut cutout.picture);
            }
            cutout
        };
        Ok(Self {
            path: path.canonicalize().context("it has gone")?,
            whole: cut(Region::WHOLE, 0.0),
            head: face.map(|face| cut(face.head(), MARGIN)),
            likeness,
            sketches,
            edges,
        })
    }
}
