//! Indexes a folder for one search, and stores nothing.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Result, ensure};
use rayon::prelude::*;
use sketchless_core::search::{Photos, ShownPhoto};
use sketchless_engine::Engine;
use sketchless_pictures::photo::list_folder;
use sketchless_store::{FileOutcome, FileRecord};
use sketchless_terminal::{note, progress_bar};

use super::task::{Task, task_pool};
use crate::gallery::Gallery;

/// Names and skips the files that cannot be read. An engine is slow to start, so the folder is listed first.
pub fn index_folder(
    folder: &Path,
    start_engine: impl FnOnce() -> Result<Engine>,
) -> Result<Gallery> {
    let mut tasks = Task::all_of(list_folder(folder)?, Vec::new());
    let path = folder.display();
    ensure!(!tasks.is_empty(), "the photo folder {path} holds no photos");
    tasks.sort_by(|a, b| a.name.cmp(&b.name));
    let (engine, progress) = (start_engine()?, progress_bar("Indexing", tasks.len()));
    let index = |task: Task| {
        progress.inc(1);
        let Some(FileRecord { name, outcome, .. }) = task.run(None, &engine)? else {
            return Ok(None);
        };
        Ok(match outcome {
            FileOutcome::Read { content, photo } => {
                let faces = photo.into_iter().flat_map(|photo| photo.faces);
                let faces = faces.map(|it| (it.face, it.embedding)).collect();
                let photo = ShownPhoto {
                    name,
                    faces,
                    ..ShownPhoto::default()
                };
                Some((content, photo))
            }
            FileOutcome::Skipped { reason, .. } => {
                progress.suspend(|| note(format!("Skipped {name}: {reason}")));
                None
            }
        })
    };
    let indexed: Result<Vec<_>> =
        task_pool()?.install(|| tasks.into_par_iter().map(index).collect());
    let (mut photos, mut seen) = (Photos::default(), HashSet::new());
    for (content, photo) in indexed?.into_iter().flatten() {
        if seen.insert(content) {
            photos.add(photo);
        }
    }
    ensure!(
        photos.count() > 0,
        "no file in the photo folder could be read as a photo"
    );
    Gallery::new(engine, photos)
}
