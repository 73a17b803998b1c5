//! Recognises the folder that `serve` is given by its photos, since its path may have changed.

use std::path::Path;

use anyhow::Result;
use rayon::prelude::*;
use sketchless_core::ids::content_hash;
use sketchless_faces::Framing;
use sketchless_pictures::photo;
use sketchless_pictures::photo::{Decoded, Listing, PhotoFile};
use sketchless_store::{GalleryId, GalleryRow, Store};
use tracing::info;

/// How many files are asked whether they are pictures, and how many of those are read.
const SNIFFED_FILES: usize = 256;
const READ_PICTURES: usize = 16;

/// The gallery that the folder was served as before, if any. That gallery's links will open the folder,
/// so it must hold the same set of photos. A folder that only shares some gets a gallery of its own.
pub fn recognise(store: &Store, folder: &Path, framing: Framing) -> Result<Option<GalleryId>> {
    let mut served = store.galleries()?;
    served.retain(|gallery| gallery.is_served && gallery.folder().is_some());
    let is_here = |gallery: &GalleryRow| gallery.folder() == Some(folder);
    if served.len() <= 1 && served.iter().all(is_here) {
        return Ok(served.first().map(|gallery| gallery.id));
    }
    let is_gone = |gallery: &GalleryRow| !gallery.folder().is_some_and(Listing::has_any);
    let files = Listing::of(folder)?.files;
    let sniffed = spread(&files, SNIFFED_FILES);
    let pictures = Vec::from_iter(sniffed.iter().filter(|file| photo::is_picture(&file.path)));
    let picture_count = (files.len() * pictures.len()) as f32 / sniffed.len().max(1) as f32;
    // Decoding is slow, and only photos that were moved and tagged as well need it.
    let decodes = !served.iter().any(is_here) && served.iter().any(is_gone);
    let hashes: Vec<_> = (spread(&pictures, READ_PICTURES).into_par_iter())
        .map(|file| hashes_of(file, decodes.then_some(framing)))
        .collect();

    let mut best: Option<(f32, &GalleryRow)> = None;
    for gallery in &served {
        let mut known = 0.0;
        for hashes in &hashes {
            let found = hashes.iter().map(|it| store.has_picture(gallery.id, it));
            known += f32::from(found.collect::<Result<Vec<_>>>()?.contains(&true));
        }
        let share = known / hashes.len().max(1) as f32;
        let size = picture_count / store.count_pictures(gallery.id)?.max(1) as f32;
        let is_moved = is_gone(gallery) && share >= 0.75 && share * size >= 0.5;
        let is_copied = share == 1.0 && (0.9..=1.1).contains(&size);
        // A gallery keeps its own path, unless most of what is there now is another's.
        let claim = match is_here(gallery) {
            true => 2.0 * share + 0.01,
            false if is_moved || is_copied => share,
            false => continue,
        };
        if best.is_none_or(|(most, _)| claim > most) {
            best = Some((claim, gallery));
        }
    }
    match best {
        Some((_, gallery)) if is_here(gallery) => {}
        Some((_, gallery)) => info!(
            gallery = gallery.name,
            "These are the photos that were served from {}, so its links, captions and deletions hold.",
            gallery.folder().unwrap_or(folder).display()
        ),
        None => info!(
            "This folder becomes a new gallery. A photo that another gallery has keeps its caption, and stays out if it was deleted there."
        ),
    }
    Ok(best.map(|(_, gallery)| gallery.id))
}

/// Picks at most `most` items, evenly spaced.
fn spread<T>(items: &[T], most: usize) -> Vec<&T> {
    let step = items.len().div_ceil(most).max(1);
    items.iter().step_by(step).collect()
}

/// The hash of the file's bytes and, if a framing is given to decode it for, the hash of its pixels.
fn hashes_of(file: &PhotoFile, framing: Option<Framing>) -> Vec<String> {
    let Ok(bytes) = photo::read(&file.path) else {
        return Vec::new();
    };
    let decoded = framing.and_then(|framing| Decoded::for_framing(&bytes, framing).ok());
    let pixels = decoded.map(|decoded| decoded.pixels_hash);
    pixels.into_iter().chain([content_hash(&bytes)]).collect()
}
