//! Episodes with known answers, from a pair list or a drawings file.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rayon::prelude::*;
use sketchless_core::drawing::Drawing;
use sketchless_core::model_input::FRAMES;
use sketchless_pictures::episode::{Episode, PencilEpisode};
use sketchless_pictures::stroke_order::StrokeOrder;
use sketchless_terminal::{note, progress_bar};

use super::files::{all_or_problems, read_text};
use super::pair_list::Pair;
use super::{drawings_file, pair_list};

pub struct Case {
    /// The case's name in reports.
    pub name: String,
    pub photo: PathBuf,
    /// Photos of one class are all relevant to its sketches.
    pub class: Option<String>,
    pub episode: Episode,
}

impl Case {
    pub fn of_drawing(name: String, photo: PathBuf, drawing: Drawing) -> Self {
        Self {
            name,
            photo,
            class: None,
            episode: Episode::Pen(drawing),
        }
    }

    pub fn of_pair(pair: Pair, episode: Episode) -> Self {
        Self {
            name: pair.name,
            photo: pair.photo,
            class: pair.class,
            episode,
        }
    }
}

/// Whether `path` is a drawings file, and not a pair list.
pub fn holds_drawings(path: &Path) -> Result<bool> {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    let is_json = matches!(extension.to_str(), Some("ndjson" | "jsonl" | "json"));
    // A pipe cannot be looked into and then read again.
    Ok(!path.is_file() || is_json || read_text(path)?.trim_start().starts_with('{'))
}

/// The sketches of a pair list are repainted in `order`.
pub fn read(path: &Path, order: StrokeOrder) -> Result<Vec<Case>> {
    if holds_drawings(path)? {
        let drawings = drawings_file::read_paired(path)?.into_iter();
        let cases = drawings.map(|it| Case::of_drawing(it.name, it.photo, it.drawing));
        return Ok(cases.collect());
    }
    let pairs = pair_list::read(path)?;
    pair_list::check_classes(&pairs).with_context(|| format!("cannot use {}", path.display()))?;
    let episodes = open_episodes(&pairs, order)?;
    let case = |(pair, episode)| Case::of_pair(pair, Episode::Pencil(episode));
    Ok(pairs.into_iter().zip(episodes).map(case).collect())
}

/// Names every sketch that cannot be used, and not only the first.
pub fn open_episodes(pairs: &[Pair], order: StrokeOrder) -> Result<Vec<PencilEpisode>> {
    let progress = progress_bar("Making episodes", pairs.len());
    let opened = pairs
        .par_iter()
        .inspect(|_| progress.inc(1))
        .map(|pair| PencilEpisode::open(&pair.sketch, order));
    let episodes = all_or_problems(opened.collect(), "there are sketches")?;
    let mut spread = (0..pairs.len()).filter(|&place| episodes[place].has_other_frame_count());
    if let Some(first) = spread.next() {
        let count = spread.count() + 1;
        progress.suspend(|| note(format!(
            "Folders that do not hold {FRAMES} frames are spread evenly over {FRAMES}: {count} in all, such as {}.",
            pairs[first].name
        )));
    }
    Ok(episodes)
}
