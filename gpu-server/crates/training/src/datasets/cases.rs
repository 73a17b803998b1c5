//! Episodes with known answers, from a pair list or a drawings file.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use rayon::prelude::*;
use sketchless_core::model_input::FRAMES;
use sketchless_pictures::episode::{Episode, PencilEpisode};
use sketchless_pictures::stroke_order::StrokeOrder;
use sketchless_terminal::{note, progress_bar};

use super::drawings_file::Depiction;
use super::files::{all_or_problems, read_text};
use super::pair_list::Pair;
use super::{drawings_file, pair_list};

pub struct Case {
    /// What reports call it.
    pub name: String,
    pub photo: PathBuf,
    /// Photos of one class are all relevant to its sketches.
    pub class: Option<String>,
    pub episode: Episode,
}

impl From<Depiction> for Case {
    fn from(
        Depiction {
            name,
            photo,
            drawing,
        }: Depiction,
    ) -> Self {
        Self {
            name,
            photo,
            class: None,
            episode: Episode::Pen(drawing),
        }
    }
}

impl Case {
    pub fn of_pair(pair: Pair, episode: Episode) -> Self {
        Self {
            name: pair.name,
            photo: pair.photo,
            class: pair.class,
            episode,
        }
    }
}

/// Whether it is a drawings file, and not a pair list.
pub fn holds_drawings(path: &Path) -> Result<bool> {
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    // A pipe cannot be looked into and then read again.
    Ok(!path.is_file()
        || ["ndjson", "jsonl", "json"]
            .iter()
            .any(|known| extension == *known)
        || read_text(path)?.trim_start().starts_with('{'))
}

/// The sketches of a pair list are repainted in `order`.
pub fn read(path: &Path, order: StrokeOrder) -> Result<Vec<Case>> {
    if holds_drawings(path)? {
        let depictions = drawings_file::read_depictions(path)?;
        return Ok(depictions.into_iter().map(Case::from).collect());
    }
    let pairs = pair_list::read(path)?;
    pair_list::check_classes(&pairs).with_context(|| format!("cannot use {}", path.display()))?;
    let episodes = open_episodes(&pairs, order)?
        .into_iter()
        .map(Episode::Pencil);
    let cases = pairs.into_iter().zip(episodes);
    Ok(cases
        .map(|(pair, episode)| Case::of_pair(pair, episode))
        .collect())
}

/// Names every sketch that cannot be used, and not only the first.
pub fn open_episodes(pairs: &[Pair], order: StrokeOrder) -> Result<Vec<PencilEpisode>> {
    let progress = progress_bar("Making episodes", pairs.len());
    let opened = pairs
        .par_iter()
        .inspect(|_| progress.inc(1))
        .map(|pair| PencilEpisode::open(&pair.sketch, order));
    let episodes = all_or_problems(opened.collect(), "there are sketches")?;
    let mut spread = pairs
        .iter()
        .zip(&episodes)
        .filter(|(_, episode)| episode.is_spread());
    if let Some((first, _)) = spread.next() {
        let count = spread.count() + 1;
        progress.suspend(|| note(format!(
            "Folders that do not hold {FRAMES} frames are spread evenly over {FRAMES}: {count} in all, such as {}.",
            first.name
        )));
    }
    Ok(episodes)
}
